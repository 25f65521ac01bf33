package com.example.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;

@RestController
class MessageController {

    private final Outbox outbox;
    private final Publisher publisher;

    MessageController(Outbox outbox, Publisher publisher) {
        this.outbox = outbox;
        this.publisher = publisher;
    }

    /** The 202 means that Redis has the message. If Redis is unavailable, the caller gets a 500 and must post again. */
    @PostMapping("/messages/{routingKey}")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Map<String, String> post(@PathVariable String routingKey, @RequestBody JsonNode payload) {
        if (routingKey.getBytes(UTF_8).length > 255) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "a routing key has at most 255 bytes");
        }
        Outbox.Entry entry = new Outbox.Entry(UUID.randomUUID().toString(), routingKey, payload.toString(), 0);
        outbox.add(entry);
        publisher.send(entry);
        return Map.of("id", entry.id());
    }
}
