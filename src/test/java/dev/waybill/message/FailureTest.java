package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no customer 101                       | no customer 130                       | true
            no customer 7                         | no customer 99999                     | true
            amount -5 is below 0.50               | amount -120 is below 1.25             | true
            order A1234 is closed                 | order A9876 is closed                 | true
            no row 0198c0de-7a11-7c3e-9f00-1a2b3c | no row 5e1f0aa2-0b11-7d00-8c3e-ffffff | true
            at 2030-01-31T09:00:00Z               | at 2031-02-01T10:11:12Z               | true
            no user ann@example.com               | no user Zoë.Li+x@mail.example.org     | true
            GET https://crm/customers/ann failed  | GET https://crm/customers/bo failed   | true
            no customer "Ann Li" here             | no customer "Bo" here                 | true
            denied for user=ann, retry            | denied for user=bo, retry             | true
            GET https://crm/customers/ann failed  | GET https://erp/customers/ann failed  | false
            unknown field "size"                  | unknown field "colour"                | false
            refused with E1001                    | refused with E5003                    | false
            ORA-00942: bad                        | ORA-01017: bad                        | false
            error code 1062                       | error code 1213                       | false
            the webhook answered 500              | the webhook answered 404              | false
            Failed: 404 Gone                      | Failed: 410 Gone                      | false
            """)
    void failuresShareACauseIfTheyDifferOnlyInWhichMessageTheyName(String one, String other, boolean same) {
        assertThat(new Failure("failed", one).cause().equals(new Failure("failed", other).cause()))
                .isEqualTo(same);
    }

    @Test
    void aCutIsMarkedAndStaysWithinTheLimit() {
        Failure cut = new Failure("failed", "é".repeat(251));

        assertThat(cut.detail()).endsWith("é…");
        assertThat(cut.detail().getBytes(UTF_8)).hasSizeLessThanOrEqualTo(500);
        assertThat(new Failure("failed", cut.detail())).isEqualTo(cut);
        assertThat(new Failure("failed", "é".repeat(250)).detail()).doesNotContain("…");
    }
}
