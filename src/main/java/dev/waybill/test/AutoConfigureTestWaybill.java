package dev.waybill.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Gives a {@code @SpringBootTest}, or a slice such as {@code @DataJpaTest}, a Waybill that needs no server. Inject
 * {@link TestWaybill} to see what was sent and to deliver messages.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ImportAutoConfiguration
@Import(NoServersConfiguration.class)
public @interface AutoConfigureTestWaybill {}
