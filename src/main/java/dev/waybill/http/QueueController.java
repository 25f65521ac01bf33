package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.operations.Queues;
import io.swagger.v3.oas.annotations.Operation;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows, pauses and resumes queues. */
@RestController
@RequestMapping("/api/queues")
@io.swagger.v3.oas.annotations.tags.Tag(name = "Queues")
class QueueController {

    private final Queues queues;

    QueueController(Queues queues) {
        this.queues = queues;
    }

    @GetMapping
    @Operation(summary = "List the configured queues")
    Page<Queues.Status> listQueues(
            @RequestParam(required = false) @Nullable String queue, @ParameterObject PageParameters paging) {
        return queues.list(Callers.scope(), queue, paging.cursor(), paging.size());
    }

    @PostMapping("/pause")
    @Operation(summary = "Pause a queue whose name a path cannot carry")
    Queues.Status pauseQueueByQuery(@RequestParam String queue) {
        return pauseQueue(queue);
    }

    @PostMapping("/resume")
    @Operation(summary = "Resume a queue whose name a path cannot carry")
    Queues.Status resumeQueueByQuery(@RequestParam String queue) {
        return resumeQueue(queue);
    }

    @PostMapping("/{name}/pause")
    @Operation(summary = "Stop consuming a queue, on every instance")
    Queues.Status pauseQueue(@PathVariable String name) {
        Queues.Status status = queues.setPaused(Callers.scope(), name, true);
        AuditLog.record("paused queue", name);
        return status;
    }

    @PostMapping("/{name}/resume")
    @Operation(summary = "Consume a paused queue again")
    Queues.Status resumeQueue(@PathVariable String name) {
        Queues.Status status = queues.setPaused(Callers.scope(), name, false);
        AuditLog.record("resumed queue", name);
        return status;
    }
}
