package dev.waybill.boot;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.amqp.autoconfigure.metrics.RabbitMetricsAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

/** Starts the service: the starter, with the API at the root of a web server of its own. */
@SpringBootApplication(
        proxyBeanMethods = false,
        scanBasePackages = "dev.waybill",
        exclude = RabbitMetricsAutoConfiguration.class)
@AutoConfigurationPackage(basePackages = "dev.waybill")
@ConfigurationPropertiesScan("dev.waybill")
public class WaybillApplication {

    public static void main(String[] args) {
        SpringApplication.run(WaybillApplication.class, args);
    }
}
