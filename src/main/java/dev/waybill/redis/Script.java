package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;

/**
 * A Lua file under {@code lua/}, behind the files that every script shares and those that it names
 * in {@code -- include:} lines.
 */
public final class Script {

    // Out of memory, Redis would refuse even a script that only deletes. Those that add data are told
    // how much memory is free, and keep within that.
    private static final String SHEBANG = "#!lua flags=allow-oom\n";
    private static final Pattern INCLUDE = Pattern.compile("^-- include: (\\S+)", Pattern.MULTILINE);

    /** A word in capitals and quotes that is no option of a command. */
    private static final Pattern COMMAND = Pattern.compile("'(?!AFTER|BEFORE|LIMIT|PX|WITHSCORES)[A-Z]+'");

    /** Most files are in many scripts, and reading one from a jar in a jar is slow. */
    private static final Map<String, String> FILES = new ConcurrentHashMap<>();

    private final byte[] source;
    private final String sha;

    private final boolean needsFreeMemory;

    private Script(String text, boolean needsFreeMemory) {
        this.needsFreeMemory = needsFreeMemory;
        this.source = text.getBytes(UTF_8);
        this.sha = Base16.digest(source);
    }

    /** Loads a script by a name such as {@code outbox/accept}. */
    public static Script named(String name) {
        String own = read(name);
        Set<String> included = new HashSet<>();
        String body = withIncludes(own, included);
        String guard = included.contains("redis/guard") ? "" : guardFor(body);
        return new Script(
                SHEBANG + read("redis/call") + read("redis/keys") + guard + body,
                own.contains("-- include: redis/memory"));
    }

    /** Ends the script before its first write if one of its commands would fail. */
    private static String guardFor(String body) {
        String commands = COMMAND.matcher(body)
                .results()
                .map(MatchResult::group)
                .distinct()
                .collect(joining(", "));
        return read("redis/guard") + """
local obstacle = obstacleTo({ %s })
if obstacle then
  return redis.error_reply('ERR ' .. obstacle)
end
""".formatted(commands);
    }

    /** A file that is named twice is included where it is named first. */
    private static String withIncludes(String text, Set<String> included) {
        return INCLUDE.matcher(text)
                .replaceAll(line -> included.add(line.group(1))
                        ? Matcher.quoteReplacement(withIncludes(read(line.group(1)), included))
                        : "");
    }

    boolean needsFreeMemory() {
        return needsFreeMemory;
    }

    byte[] source() {
        return source;
    }

    String sha() {
        return sha;
    }

    private static String read(String name) {
        return FILES.computeIfAbsent(name, Script::load);
    }

    private static String load(String name) {
        try {
            return new ClassPathResource("lua/" + name + ".lua", Script.class.getClassLoader())
                    .getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
