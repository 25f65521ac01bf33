package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.order.KeyLines;
import dev.waybill.order.KeyLines.BlockedKey;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows the ordering keys that wait for an operator, and what waits in a key's lines. */
@RestController
@Tag(name = "Messages")
class BlockedKeyController {

    private final KeyLines lines;

    BlockedKeyController(KeyLines lines) {
        this.lines = lines;
    }

    @GetMapping("/api/blocked-keys")
    @Operation(summary = "List the ordering keys that a parked or dead message blocks")
    Page<BlockedKey> listBlockedKeys(
            @RequestParam(required = false) @Nullable String queue,
            @RequestParam(required = false) @Nullable String orderingKey,
            @RequestParam(required = false) @Nullable String exchange,
            @ParameterObject PageParameters paging) {
        return lines.blocked(
                Callers.scope(),
                key -> (queue == null || queue.equals(key.queue()))
                        && (orderingKey == null || orderingKey.equals(key.orderingKey()))
                        && (exchange == null || exchange.equals(key.exchange())),
                paging.cursor(),
                paging.size());
    }

    @GetMapping("/api/lines")
    @Operation(summary = "List what waits under an ordering key at the ordered queues, whoever published it")
    KeyLines.Lines listLines(
            @RequestParam String orderingKey, @RequestParam(required = false) @Nullable String exchange) {
        return lines.of(orderingKey, exchange, Callers.scope());
    }
}
