package dev.waybill.http.mount;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Require;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.WebApplicationContext;

/** Gives the base path of an application to {@link MountedApi}, if that is asked for. */
@EnableConfigurationProperties(MountConfiguration.WebSettings.class)
@Import({MountConfiguration.Requirements.class, MountConfiguration.InAnApplication.class})
class MountConfiguration {

    private static final String THE_SERVICES_API = "dev.waybill.http.PublishController";
    private static final String MVC = "org.springframework.web.servlet.DispatcherServlet";
    private static final String SECURITY = "org.springframework.security.config.annotation.web.builders.HttpSecurity";
    private static final String SECURITY_WEB = "org.springframework.security.web.SecurityFilterChain";

    @ConditionalOnBooleanProperty("waybill.web.enabled")
    static final class Requirements {
        Requirements(ApplicationContext application) {
            Require.that(
                    application instanceof WebApplicationContext
                            && ClassUtils.isPresent(MVC, application.getClassLoader()),
                    "waybill.web.enabled",
                    "is true, but this is no servlet application. Add spring-boot-starter-webmvc");
            Require.that(
                    Stream.of(SECURITY, SECURITY_WEB)
                            .allMatch(type -> ClassUtils.isPresent(type, application.getClassLoader())),
                    "waybill.web.enabled",
                    "is true, and Waybill guards its API with Spring Security. Add spring-security-config and"
                            + " spring-security-web; unlike their starter, they leave the application's own pages open");
        }
    }

    @ConditionalOnBooleanProperty("waybill.web.enabled")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(name = {MVC, SECURITY, SECURITY_WEB})
    @ConditionalOnMissingBean(type = THE_SERVICES_API)
    static final class InAnApplication {

        @Bean
        ServletRegistrationBean<MountedApi> waybillServlet(ApplicationContext application, WebSettings settings) {
            Require.that(
                    !settings.basePath().isEmpty(),
                    "waybill.web.base-path",
                    "cannot be /, which is the application's own");
            var servlet =
                    new ServletRegistrationBean<>(new MountedApi(application, settings), settings.basePath() + "/*");
            servlet.setName("waybill");
            servlet.setLoadOnStartup(1);
            return servlet;
        }

        /** Past the filters for encoding, proxies and traces, and ahead of the application's security, which is for its own pages. */
        @Bean
        FilterRegistrationBean<Filter> waybillShortcut(ServletRegistrationBean<MountedApi> waybillServlet) {
            MountedApi api = requireNonNull(waybillServlet.getServlet());
            var filter = new FilterRegistrationBean<Filter>(
                    (request, response, skipped) -> api.service(request, response), waybillServlet);
            filter.setName("waybill");
            filter.setUrlPatterns(waybillServlet.getUrlMappings());
            filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
            filter.setOrder(Ordered.HIGHEST_PRECEDENCE + 10);
            return filter;
        }
    }

    /**
     * The API and the console in an application. The service always has them, at its root.
     *
     * @param enabled true to serve them, which needs waybill.security.tokens or waybill.security.allow-anonymous
     * @param basePath where they are served
     */
    @ConfigurationProperties("waybill.web")
    record WebSettings(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("/waybill") String basePath) {

        WebSettings {
            basePath = ("/" + basePath.strip() + "/").replaceAll("/+", "/").replaceFirst("/$", "");
            Require.that(
                    basePath.matches("(/[\\w~-][\\w.~-]*)*"),
                    "waybill.web.base-path",
                    "must be a plain path such as /waybill");
        }
    }
}
