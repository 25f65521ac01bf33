package dev.waybill.database;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Require;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.springframework.amqp.listener.ListenerExecutionFailedException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** The transaction that a listener's {@code @Transactional} asks for. Waybill begins it, so Spring's own would only join. */
public record ListenerTransaction(TransactionAttribute asked) {

    private static final Set<Integer> LEAVING = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
            TransactionDefinition.PROPAGATION_NEVER);

    /** Stops the start for one whose effects could not commit together with the note of its message. */
    public static ListenerTransaction of(
            List<Method> listeners, Class<?> type, PlatformTransactionManager manager, BeanFactory application) {
        TransactionAttributeSource source =
                application.getBeanProvider(TransactionAttributeSource.class).getIfUnique();
        List<TransactionAttribute> all = listeners.stream()
                .map(listener -> requireNonNullElse(
                        source == null ? null : source.getTransactionAttribute(listener, type),
                        new RuleBasedTransactionAttribute()))
                .distinct()
                .toList();
        TransactionAttribute asked = all.isEmpty() ? new RuleBasedTransactionAttribute() : all.get(0);
        String who = "The listener %s%s has a transactional queue, and its @Transactional"
                .formatted(
                        type.getName(),
                        listeners.size() == 1 ? "." + listeners.get(0).getName() : "");
        Require.that(
                all.size() < 2,
                who,
                "differs between its handlers, while the transaction begins before one is chosen. Put it on the class");
        String cure = ", so its effects could happen twice. Remove that, or the queue's transactional: true";
        Require.that(
                !asked.isReadOnly(),
                who,
                "is read-only, so Waybill cannot note its messages. Remove readOnly, or the queue's transactional: true");
        Require.that(
                !LEAVING.contains(asked.getPropagationBehavior()),
                who,
                "has a propagation that leaves Waybill's transaction" + cure);
        String named = requireNonNullElse(asked.getQualifier(), "");
        Require.that(
                named.isEmpty()
                        || manager.equals(BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                                application, PlatformTransactionManager.class, named)),
                who,
                "names another transaction manager than the primary one" + cure);
        return new ListenerTransaction(asked);
    }

    /** An interrupt does not end a statement, but the transaction's timeout does. */
    public TransactionDefinition within(Duration timeLeft) {
        var definition = new DefaultTransactionDefinition(asked);
        definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
        int seconds = (int) timeLeft.plusMillis(999).toSeconds();
        definition.setTimeout(asked.getTimeout() < 0 ? seconds : Math.min(asked.getTimeout(), seconds));
        return definition;
    }

    /** Only by a {@code noRollbackFor}. Spring also commits after any checked exception, and the retry would then repeat the effects. */
    public boolean commitsAfter(Throwable thrown) {
        Throwable own = thrown instanceof ListenerExecutionFailedException
                ? requireNonNullElse(thrown.getCause(), thrown)
                : thrown;
        return !asked.rollbackOn(own)
                && asked instanceof RuleBasedTransactionAttribute rules
                && rules.getRollbackRules().stream()
                        .anyMatch(rule -> rule instanceof NoRollbackRuleAttribute && rule.getDepth(own) >= 0);
    }
}
