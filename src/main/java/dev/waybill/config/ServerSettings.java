package dev.waybill.config;

import dev.waybill.message.Require;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * The settings of one of Waybill's servers: its own over Spring's. Once its own name an address, none of Spring's apply,
 * so that the password of the application's server does not go to another.
 *
 * @param own such as {@code waybill.redis}
 * @param springs such as {@code spring.data.redis}
 * @param addresses the settings that name a server
 */
public record ServerSettings(Environment environment, String own, String springs, List<String> addresses) {

    public boolean hasOwn() {
        ConfigurationPropertyName prefix = ConfigurationPropertyName.of(own);
        return sources(own)
                .anyMatch(source -> source.containsDescendantOf(prefix) == ConfigurationPropertyState.PRESENT);
    }

    public boolean hasOwnAddress() {
        return addresses.stream().anyMatch(address -> isSet(environment, own + "." + address));
    }

    /** Stops the start where Waybill's settings would change a part of this one of Spring's, which overrules its parts. */
    public void checkNotPartOf(String whole) {
        Require.that(
                !hasOwn() || hasOwnAddress() || !isSet(environment, springs + "." + whole),
                own,
                "would change a part of %s.%s. Set %s.%2$s instead".formatted(springs, whole, own));
    }

    /**
     * Stops the start if no setting names a server while the application's code does, in a bean of one of these types.
     * Waybill would otherwise go to localhost.
     */
    public void checkNotOnlyInCode(ApplicationContext application, String... types) {
        if (hasOwnAddress() || addresses.stream().anyMatch(address -> isSet(environment, springs + "." + address))) {
            return;
        }
        for (String type : types) {
            Require.that(
                    !isDefinedInCode(application, type),
                    own + ".host",
                    "is not set, and Waybill cannot take the server from the application's own %s. Name the server in %s.* or %s.*"
                            .formatted(ClassUtils.getShortName(type), own, springs));
        }
    }

    /** Whether there is a bean of this type that Spring Boot has not made from its settings. */
    static boolean isDefinedInCode(ApplicationContext application, String type) {
        ConfigurableListableBeanFactory beans = ((ConfigurableApplicationContext) application).getBeanFactory();
        return ClassUtils.isPresent(type, application.getClassLoader())
                && Stream.of(beans.getBeanNamesForType(ClassUtils.resolveClassName(type, application.getClassLoader())))
                        .anyMatch(bean -> !beans.containsBeanDefinition(bean)
                                || !String.valueOf(beans.getBeanDefinition(bean).getFactoryBeanName())
                                        .startsWith("org.springframework.boot."));
    }

    /** Its names have no prefix. */
    public Binder binder() {
        Stream<ConfigurationPropertySource> layers =
                hasOwnAddress() ? layers(own) : Stream.concat(layers(own), layers(springs));
        return new Binder(layers.toList(), new PropertySourcesPlaceholdersResolver(environment));
    }

    private Stream<ConfigurationPropertySource> layers(String prefix) {
        return sources(prefix).map(source -> source.withPrefix(prefix));
    }

    private Stream<ConfigurationPropertySource> sources(String prefix) {
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .map(source -> withoutKubernetes(source, prefix));
    }

    /** For a Service named waybill-redis, Kubernetes injects WAYBILL_REDIS_PORT=tcp://... and more, which nobody meant as settings. */
    private static ConfigurationPropertySource withoutKubernetes(ConfigurationPropertySource source, String prefix) {
        ConfigurationProperty port = source.getConfigurationProperty(ConfigurationPropertyName.of(prefix + ".port"));
        String injected = Pattern.quote(prefix) + "\\.(port|service)\\b.*";
        return port != null && port.getValue().toString().startsWith("tcp://")
                ? source.filter(name -> !name.toString().matches(injected))
                : source;
    }

    /** Whether the setting, or any under it, is given. */
    public static boolean isSet(Environment environment, String setting) {
        ConfigurationPropertyName name = ConfigurationPropertyName.of(setting);
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .anyMatch(source -> source.getConfigurationProperty(name) != null
                        || source.containsDescendantOf(name) == ConfigurationPropertyState.PRESENT);
    }
}
