package dev.waybill.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutagesTest {

    @Test
    void onlyAFaultOfTheConnectionOrTheServerIsAnOutage() {
        assertThat(List.of(
                        new SQLException("", "08006"),
                        new SQLException("", "57P01"),
                        new SQLTransientConnectionException("pool")))
                .allMatch(cause -> Outages.isOne(new IllegalStateException(cause)));
        assertThat(List.of(
                        new SQLException("", "23505"),
                        new SQLException("none"),
                        new SQLTransientConnectionException("a trigger's signal", "45000")))
                .noneMatch(cause -> Outages.isOne(new IllegalStateException(cause)));
    }
}
