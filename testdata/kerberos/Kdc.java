import java.io.File;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/**
 * A KDC on a loopback port. Its arguments are a directory and the port. It writes
 * krb5.conf, two keytabs and a ticket cache there, and last a file named "ready".
 */
public class Kdc {
    public static void main(String[] args) throws Exception {
        File dir = new File(args[0]);
        SimpleKdcServer kdc = new SimpleKdcServer();
        kdc.setWorkDir(dir);
        kdc.setKdcRealm("EXAMPLE.COM");
        kdc.setKdcHost("127.0.0.1");
        kdc.setKdcTcpPort(Integer.parseInt(args[1]));
        kdc.setAllowUdp(false);
        kdc.init();
        kdc.start();

        kdc.createAndExportPrincipals(new File(dir, "broker.keytab"), "kafka/localhost@EXAMPLE.COM");
        File keytab = new File(dir, "flink.keytab");
        kdc.createAndExportPrincipals(keytab, "flink@EXAMPLE.COM");
        var client = kdc.getKrbClient();
        client.storeTicket(client.requestTgt("flink@EXAMPLE.COM", keytab), new File(dir, "flink.cache"));

        new File(dir, "ready").createNewFile();
        Thread.currentThread().join();
    }
}
