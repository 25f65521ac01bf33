package dev.waybill.boot;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ReflectionUtils;

/**
 * Stops the start for a {@code waybill.*} setting that does not exist. Spring's own check of
 * unknown fields cannot, since several records share the prefix, and it skips the environment.
 */
final class KnownSettings implements BeanFactoryPostProcessor {

    /** What Kubernetes injects for each Service whose name starts with waybill. */
    private static final Pattern INJECTED = Pattern.compile(".*\\.(port|service\\.host)(\\..*)?");

    private static final int NEAR = 2;

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        List<String> known = names(beans);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(beans.getBean(Environment.class))) {
            if (source instanceof IterableConfigurationPropertySource listed) {
                boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
                listed.stream()
                        .filter(ConfigurationPropertyName.of("waybill")::isAncestorOf)
                        .filter(name ->
                                variables ? isMisspeltVariable(dotted(name), known) : !isKnown(name, source, known))
                        .findFirst()
                        .ifPresent(name -> {
                            throw new IllegalStateException("%s is not a setting of Waybill's; the nearest is %s"
                                    .formatted(name, nearest(dotted(name), known)));
                        });
            }
        }
    }

    /** Every setting, without the indexes of lists. That of a map ends in a dot. */
    static List<String> names(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanNamesForAnnotation(ConfigurationProperties.class))
                .<Class<?>>map(bean -> requireNonNull(beans.getType(bean)))
                .filter(type -> type.isRecord() && type.isAnnotationPresent(ConfigurationProperties.class))
                .flatMap(type -> namesIn(
                        type.getAnnotation(ConfigurationProperties.class).value(), ResolvableType.forClass(type)))
                .filter(name -> name.startsWith("waybill."))
                .distinct()
                .toList();
    }

    private static Stream<String> namesIn(String prefix, ResolvableType type) {
        if (type.toClass() == List.class) {
            return namesIn(prefix, type.getGeneric());
        }
        if (!type.toClass().isRecord()) {
            return Stream.of(type.toClass() == Map.class ? prefix + "." : prefix);
        }
        return Stream.of(type.toClass().getRecordComponents())
                // A component with @Name is a second view of another's setting.
                .filter(part -> !requireNonNull(ReflectionUtils.findField(type.toClass(), part.getName()))
                        .isAnnotationPresent(Name.class))
                .flatMap(part -> namesIn(
                        prefix + "." + DataObjectPropertyName.toDashedForm(part.getName()),
                        ResolvableType.forType(part.getGenericType())));
    }

    private static boolean isKnown(
            ConfigurationPropertyName name, ConfigurationPropertySource source, List<String> known) {
        String given = dotted(name);
        ConfigurationProperty property = source.getConfigurationProperty(name);
        // As in "queues: []", or a section whose lines are all commented out.
        boolean empty = property == null || property.getValue().toString().isEmpty();
        return known.stream()
                .map(setting -> setting.replace("-", ""))
                .anyMatch(setting -> setting.equals(given)
                        || (setting.endsWith(".") && given.startsWith(setting))
                        || (empty && setting.startsWith(given + ".")));
    }

    /** People keep variables of their own under WAYBILL_, so only one in a section or near a setting counts. */
    private static boolean isMisspeltVariable(String given, List<String> known) {
        String nearest = nearest(given, known);
        int distance = distance(letters(given), letters(nearest));
        if (distance == 0
                || INJECTED.matcher(given).matches()
                || known.stream()
                        .anyMatch(map -> map.endsWith(".") && letters(given).startsWith(letters(map)))) {
            return false;
        }
        String section = "waybill." + given.split("\\.", -1)[1] + ".";
        return distance <= NEAR
                || known.stream().anyMatch(setting -> setting.replace("-", "").startsWith(section));
    }

    private static String dotted(ConfigurationPropertyName name) {
        return IntStream.range(0, name.getNumberOfElements())
                .filter(index -> !name.isNumericIndex(index))
                .mapToObj(index -> name.getElement(index, ConfigurationPropertyName.Form.UNIFORM))
                .collect(Collectors.joining("."));
    }

    private static String nearest(String given, List<String> known) {
        return Collections.min(known, Comparator.comparingInt(setting -> distance(letters(given), letters(setting))));
    }

    private static String letters(String name) {
        return name.replaceAll("[.-]", "");
    }

    /** Levenshtein's. */
    private static int distance(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 0; i < one.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < other.length(); j++) {
                int replaced = diagonal + (one.charAt(i) == other.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[other.length()];
    }
}
