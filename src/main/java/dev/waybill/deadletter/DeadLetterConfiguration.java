package dev.waybill.deadletter;

import dev.waybill.deadletter.DeadLetters.DeadLetterSettings;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@EnableConfigurationProperties(DeadLetterSettings.class)
@Import({DeadLetters.class, DeadLetterCollector.class, DeadLetterReplay.class, Runs.class})
class DeadLetterConfiguration {}
