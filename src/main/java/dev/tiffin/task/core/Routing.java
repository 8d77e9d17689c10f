package dev.tiffin.task.core;

import java.math.BigDecimal;
import java.util.List;

/** The share of Celery's tasks that publishers send to Tiffin. The first rule that matches a task's name decides. */
public record Routing(List<Rule> rules) {
    public static final Routing NONE = new Routing(List.of());

    /** In {@code match}, a star stands for any text. Publishers do the matching. */
    public record Rule(String match, BigDecimal percent) {}
}
