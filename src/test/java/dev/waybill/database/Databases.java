package dev.waybill.database;

import dev.waybill.servers.DatabaseKind;
import dev.waybill.servers.DatabaseServer;
import dev.waybill.servers.Servers;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** The servers that the tests of this package share. Each method makes a new database, and returns its URL. */
final class Databases {

    static final Supplier<DatabaseServer> POSTGRESQL =
            SingletonSupplier.of(() -> Servers.database(DatabaseKind.POSTGRESQL));
    private static final Supplier<DatabaseServer> MARIADB =
            SingletonSupplier.of(() -> Servers.database(DatabaseKind.MARIADB));

    private Databases() {}

    static String h2(String name) {
        return "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;USER=sa";
    }

    static String postgresql(String name) {
        return POSTGRESQL.get().newDatabase(name);
    }

    static String mariadb(String name) {
        return MARIADB.get().newDatabase(name);
    }
}
