package dev.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Serves the console's page. Its links are relative, which fails when a browser opens a proxy's prefix with no slash
 * after it. No redirect can mend that, since the proxy asks for {@code /} either way, so the links get the prefix.
 */
@RestController
class ConsolePage implements WebMvcConfigurer {

    private final String page;

    ConsolePage() throws IOException {
        this.page = new ClassPathResource("waybill/index.html", ConsolePage.class.getClassLoader())
                .getContentAsString(UTF_8);
    }

    /** Not under {@code static/}, from where every application with the starter would serve them. */
    @Override
    public void addResourceHandlers(ResourceHandlerRegistry registry) {
        registry.addResourceHandler("/console/**").addResourceLocations("classpath:/waybill/console/");
    }

    @GetMapping({"/", "/index.html"})
    ResponseEntity<String> console(HttpServletRequest request) {
        String prefix = request.getContextPath();
        // Tomcat itself redirects a context path that lacks the slash.
        String base = prefix.equals(request.getServletContext().getContextPath()) ? "" : PrefixedLinks.to("/");
        return ResponseEntity.ok()
                .contentType(new MediaType(MediaType.TEXT_HTML, UTF_8))
                .body(page.replace("href=\"", "href=\"" + base).replace("src=\"", "src=\"" + base));
    }
}
