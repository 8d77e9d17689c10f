package dev.tiffin.tasks.scheduler;

import dev.tiffin.api.Priority;
import java.util.Set;

/**
 * This many tasks of one name lack only a credit.
 *
 * @param priority the highest that they have
 * @param since by this node's clock: when the first became ready or, if they start out of order, when one last started
 * @param except workers that take the name, but whose credits would go unused: they are avoided, or have a suspect
 */
public record CreditDemand(String name, Priority priority, int tasks, long since, Set<Worker> except) {}
