package dev.waybill.rig;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options of a script, as {@code --flag}, {@code --name value} or {@code --name=value}. */
public final class CommandLine {
    private final Map<String, String> given = new HashMap<>();

    /** Ends the JVM for {@code --help}, and for an option that starts no line of the usage. */
    public CommandLine(String usage, String... arguments) {
        String name = "";
        for (String argument : arguments) {
            if (argument.startsWith("--")) {
                String[] parts = argument.split("=", 2);
                name = parts[0];
                given.put(name, parts.length == 2 ? parts[1] : "");
            } else {
                given.merge(name, argument, String::concat);
            }
        }
        if (has("--help")) {
            System.out.print(usage);
            System.exit(0);
        }
        given.keySet().stream()
                .filter(option -> option.isEmpty() || !usage.contains("\n  " + option + " "))
                .findFirst()
                .ifPresent(option ->
                        refuse((option.isEmpty() ? given.get(option) : option) + " is not an option\n" + usage));
    }

    /** The clients log each lost connection, which would bury a script's own output. */
    public static void silenceLibraries() {
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME))
                .setLevel(ch.qos.logback.classic.Level.OFF);
    }

    public boolean has(String option) {
        return given.containsKey(option);
    }

    public <T> T get(String option, String otherwise, Function<String, T> parser) {
        String text = given.getOrDefault(option, otherwise);
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException e) {
            refuse(option + " cannot be '" + text + "'; see --help");
            throw e;
        }
    }

    /** The constant whose name this is, in any letter case and with hyphens. */
    public static <E extends Enum<E>> E choice(Class<E> type, String text) {
        return Enum.valueOf(type, text.strip().toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    private static void refuse(String why) {
        System.err.println(why);
        System.exit(2);
    }
}
