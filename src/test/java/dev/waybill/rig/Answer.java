package dev.waybill.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP response. */
public record Answer(HttpResponse<byte[]> response) {
    public int status() {
        return response.statusCode();
    }

    public String header(String name) {
        return response.headers().firstValue(name).orElse(null);
    }

    public byte[] bytes() {
        return response.body();
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public JsonNode json() {
        return JsonMapper.shared().readTree(bytes());
    }

    /** The value at a JSON pointer, as text; empty when there is none. */
    public String at(String pointer) {
        JsonNode value = json().at(pointer);
        return value.isContainer() ? value.toString() : value.isNull() || value.isMissingNode() ? "" : value.asString();
    }

    /** One field of each element of an array. */
    public List<String> each(String array, String field) {
        return json().at(array)
                .valueStream()
                .map(item -> item.at(field).asString())
                .toList();
    }

    public Answer is(int expected) {
        assertThat(status()).as(this::toString).isEqualTo(expected);
        return this;
    }

    /** Asserts a problem document whose detail has these words. */
    public Answer isProblem(int expected, String... words) {
        is(expected);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        assertThat(at("/detail")).contains(words);
        return this;
    }

    @Override
    public String toString() {
        return response.request().method() + " " + response.uri() + ": " + status() + " " + text();
    }
}
