#!/bin/sh
# Makes throwaway certificates in the current directory, in each format that
# Kafka's users have and in the way that they make it.
set -eu
store='st0re pa$$;=é' # only JKS takes a password outside ASCII
ascii='st0re pa$$;='
key='k3y-secret'
export LC_ALL=C.UTF-8
keytool() { command keytool -J-XX:TieredStopAtLevel=1 -noprompt "$@"; }
newkey() { openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "$@"; }

# sign NAME AUTHORITY EXTENSION turns NAME.csr into NAME.crt.
sign() {
  echo "$3" >extension
  openssl x509 -req -in "$1.csr" -CA "$2.crt" -CAkey "$2.key" -CAcreateserial -days 7300 -extfile extension -out "$1.crt"
}
# issue NAME COMMON-NAME AUTHORITY EXTENSION makes NAME.pem, with a key and its certificate.
issue() {
  newkey -subj "/CN=$2" -keyout "$1.key" -out "$1.csr"
  sign "$1" "$3" "$4"
  cat "$1.key" "$1.crt" >"$1.pem"
}

newkey -x509 -days 7300 -subj '/CN=Test CA' -keyout ca.key -out ca.crt
newkey -x509 -days 7300 -subj '/CN=Other CA' -keyout other-ca.key -out other-ca.crt
issue middle 'Test Intermediate' ca basicConstraints=critical,CA:true
issue broker broker ca subjectAltName=DNS:localhost
issue broker-cn localhost ca basicConstraints=CA:false
issue stranger client other-ca basicConstraints=CA:false
issue server-only client ca extendedKeyUsage=serverAuth

keytool -importcert -alias ca -file ca.crt -keystore trust.jks -storetype JKS -storepass "$store"
keytool -importcert -alias ca -file ca.crt -keystore trust.p12 -storetype PKCS12 -storepass "$ascii"

# Kafka's documented recipe leaves the authority in the key store, before the key.
keytool -genkeypair -alias client -dname CN=client -keyalg RSA -keysize 2048 -keystore keytool.jks -storetype JKS -storepass "$store" -keypass "$key"
keytool -certreq -alias client -file keytool.csr -keystore keytool.jks -storepass "$store" -keypass "$key"
sign keytool ca basicConstraints=CA:false
keytool -importcert -alias ca -file ca.crt -keystore keytool.jks -storepass "$store"
keytool -importcert -alias client -file keytool.crt -keystore keytool.jks -storepass "$store" -keypass "$key"
cp trust.p12 keytool.p12
keytool -importkeystore -srckeystore keytool.jks -srcstorepass "$store" -srcalias client -srckeypass "$key" \
  -destkeystore keytool.p12 -deststorepass "$ascii" -destkeypass "$ascii"

# The broker does not know the intermediate, so these work only with their chain.
issue client client middle basicConstraints=CA:false
cat client.crt middle.crt >chain.crt
cat client.key chain.crt >client.pem
openssl pkcs12 -export -in client.pem -passout "pass:$ascii" -out openssl.p12
openssl pkcs12 -export -in client.pem -passout "pass:$ascii" -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1 -out openssl-3des.p12
openssl pkcs12 -export -nokeys -in ca.crt -passout "pass:$ascii" -out unmarked.p12
openssl pkcs8 -topk8 -in client.key -passout "pass:$key" -v1 PBE-SHA1-3DES | cat - chain.crt >client-3des.pem
openssl pkcs8 -topk8 -in client.key -passout "pass:$key" -v2 aes-256-cbc | cat - chain.crt >client-aes.pem
openssl ec -in client.key | cat - chain.crt >client-sec1.pem
