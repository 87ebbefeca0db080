# Runs the gate inside the cluster. As a Helm hook, it stops an upgrade when it fails.
apiVersion: batch/v1
kind: Job
metadata:
  name: orders-gate
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  backoffLimit: 0 # a second try must not turn a refusal into a pass
  activeDeadlineSeconds: 300
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: gate
          image: registry.example.com/fkinspect:dev # built from the Dockerfile, in your own registry
          args: [txn, --prefix, orders-prod, --topic, orders, --upgrade]
          env:
            - {name: FKINSPECT_BOOTSTRAP_SERVER, value: "broker:9093"}
            - {name: FKINSPECT_COMMAND_CONFIG, value: /etc/kafka/client.properties}
          volumeMounts:
            - {name: kafka, mountPath: /etc/kafka, readOnly: true}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
      volumes:
        - name: kafka
          secret: {secretName: kafka-client}
