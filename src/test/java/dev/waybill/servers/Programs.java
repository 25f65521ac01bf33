package dev.waybill.servers;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One installation of RabbitMQ, Erlang and Redis.
 *
 * @param origin where it came from, in words
 * @param rabbitScripts RabbitMQ's own {@code sbin} folder
 * @param erlang the folder with {@code erl}, {@code escript} and {@code epmd}
 * @param redis the {@code redis-server} program
 * @param variables what the programs need in their environment, apart from the PATH
 */
record Programs(String origin, Path rabbitScripts, Path erlang, Path redis, Map<String, String> variables) {

    private static final Pattern REDIS_VERSION = Pattern.compile("v=(\\d+(\\.\\d+)+)");

    Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(variables);
        environment.put("PATH", rabbitScripts + ":" + erlang + ":" + System.getenv("PATH"));
        return environment;
    }

    Path rabbitPlugins() {
        return rabbitScripts.resolveSibling("plugins");
    }

    String rabbitVersion() {
        String plugin =
                Lookup.one(rabbitPlugins(), "rabbit_common-*").getFileName().toString();
        return plugin.replaceAll("^rabbit_common-(\\d+(\\.\\d+)+).*", "$1");
    }

    String redisVersion() {
        ProcessBuilder command = new ProcessBuilder(redis.toString(), "--version");
        command.environment().putAll(variables);
        String output = Child.run(command, Instance.PATIENCE);
        Matcher version = REDIS_VERSION.matcher(output);
        if (!version.find()) {
            throw new IllegalStateException(redis + " gives no version: " + output);
        }
        return version.group(1);
    }
}
