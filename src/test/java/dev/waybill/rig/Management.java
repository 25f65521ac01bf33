package dev.waybill.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.servers.RabbitServer;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.Base64;

/** A broker's management API. */
public record Management(RabbitServer broker) {
    public Answer put(String path, String json) {
        Answer answer = api().send("PUT", "/api/" + path, Api.JSON, HttpRequest.BodyPublishers.ofString(json));
        assertThat(answer.status()).as(answer::toString).isBetween(200, 204);
        return answer;
    }

    /** A policy for one queue, under that queue's name. */
    public void policy(String virtualHost, String queue, String definition) {
        put(
                "policies/" + virtualHost + "/" + queue,
                "{\"pattern\": \"^%s$\", \"apply-to\": \"queues\", \"definition\": %s}".formatted(queue, definition));
    }

    public String url() {
        return "http://" + broker.host() + ":" + broker.managementPort();
    }

    public Answer get(String path) {
        return api().get("/api/" + path);
    }

    public void delete(String path) {
        api().delete("/api/" + path);
    }

    public Api api() {
        return new Api(
                broker.managementPort(),
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8))) {
            /** The broker closes a connection after 5 idle seconds, and a request that reuses it just then fails. */
            @Override
            HttpClient client() {
                return newClient();
            }
        };
    }
}
