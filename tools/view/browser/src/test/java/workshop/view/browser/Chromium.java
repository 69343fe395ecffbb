package workshop.view.browser;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The machine's own Chromium, with no window. */
final class Chromium implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;

    private final Playwright playwright =
            Playwright.create(new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    private final Browser browser = playwright
            .chromium()
            .launch(new BrowserType.LaunchOptions()
                    .setExecutablePath(onPath())
                    .setArgs(List.of("--disable-gpu", "--disable-quic", "--disable-sync")));

    /** A projector's screen. Each error of the page's script is added to the list. */
    Page newPage(List<String> errors) {
        PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
        Page page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1_280, 720));
        page.setDefaultTimeout(PATIENCE_MILLIS);
        page.onPageError(errors::add);
        return page;
    }

    @Override
    public void close() {
        playwright.close();
    }

    private static Path onPath() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, "chromium"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("These tests need chromium on PATH."));
    }
}
