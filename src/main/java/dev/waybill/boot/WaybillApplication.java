package dev.waybill.boot;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.amqp.autoconfigure.metrics.RabbitMetricsAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.data.autoconfigure.metrics.DataRepositoryMetricsAutoConfiguration;
import org.springframework.boot.data.autoconfigure.web.DataWebAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisReactiveAutoConfiguration;

/** Starts the service: the starter, with the API at the root of a web server of its own. */
@SpringBootApplication(
        proxyBeanMethods = false,
        scanBasePackages = "dev.waybill",
        // The service uses none of these, and they would slow its start.
        exclude = {
            RabbitMetricsAutoConfiguration.class,
            DataRedisReactiveAutoConfiguration.class,
            DataRepositoryMetricsAutoConfiguration.class,
            DataWebAutoConfiguration.class
        })
@AutoConfigurationPackage(basePackages = "dev.waybill")
public class WaybillApplication {

    public static void main(String[] args) {
        SpringApplication.run(WaybillApplication.class, args);
    }
}
