package dev.waybill.database;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** Each database under each kind of transaction. All but the first are for {@code -Pall}. */
class DatabaseIT {

    @Nested
    class H2WithJpa extends DatabaseContract {
        H2WithJpa() {
            super(Databases::h2, true);
        }
    }

    @Nested
    @Tag("long")
    class H2WithJdbc extends DatabaseContract {
        H2WithJdbc() {
            super(Databases::h2, false);
        }
    }

    @Nested
    @Tag("long")
    class PostgresqlWithJpa extends DatabaseContract {
        PostgresqlWithJpa() {
            super(Databases::postgresql, true);
        }
    }

    @Nested
    @Tag("long")
    class PostgresqlWithJdbc extends DatabaseContract {
        PostgresqlWithJdbc() {
            super(Databases::postgresql, false);
        }
    }

    @Nested
    @Tag("long")
    class MariadbWithJpa extends DatabaseContract {
        MariadbWithJpa() {
            super(Databases::mariadb, true);
        }
    }

    @Nested
    @Tag("long")
    class MariadbWithJdbc extends DatabaseContract {
        MariadbWithJdbc() {
            super(Databases::mariadb, false);
        }
    }
}
