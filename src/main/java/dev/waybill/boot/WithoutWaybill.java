package dev.waybill.boot;

import dev.waybill.client.WaybillTemplate;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Lets an application that has {@code waybill.enabled: false} start, although its beans ask for a {@link WaybillTemplate}. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "waybill.enabled", havingValue = false)
@ConditionalOnMissingBean(WaybillTemplate.class)
public final class WithoutWaybill {

    WithoutWaybill() {}

    /** Each use throws, since a send that did nothing would lose its message. */
    @Bean
    WaybillTemplate waybillTemplateThatIsOff() {
        ProxyFactory template = new ProxyFactory();
        template.setTargetClass(WaybillTemplate.class);
        template.addAdvice((MethodInterceptor) call -> {
            Assert.state(
                    ReflectionUtils.isToStringMethod(call.getMethod()),
                    "waybill.enabled is false, so nothing can be sent or found");
            return "WaybillTemplate, which is off";
        });
        return (WaybillTemplate) template.getProxy(WaybillTemplate.class.getClassLoader());
    }
}
