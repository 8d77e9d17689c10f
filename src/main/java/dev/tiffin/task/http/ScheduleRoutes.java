package dev.tiffin.task.http;

import dev.tiffin.bus.Futures;
import dev.tiffin.task.schedule.Schedule;
import dev.tiffin.task.schedule.Schedules;
import dev.tiffin.web.Reply;
import dev.tiffin.web.Site;
import dev.tiffin.wire.Field;
import dev.tiffin.wire.Page;

/** The routes for schedules. */
public record ScheduleRoutes(Schedules schedules) {
    private static final String ONE = "/v1/schedules/{schedule}";
    private static final int AT_ONCE = 16;

    public void mount(Site site) {
        site.get("/v1/schedules?cursor&limit", request -> {
                    Page<Schedule> page =
                            request.page().from(schedules.catalog().all());
                    return Futures.inTurns(page.items(), AT_ONCE, schedules::view)
                            .map(items -> Reply.ok(new Page<>(items, page.next())));
                })
                .put(
                        ONE,
                        request -> schedules
                                .put(request.path("schedule"), Field.root(request.json()))
                                .compose(schedules::view)
                                .map(Reply::ok))
                .get(
                        ONE,
                        request -> schedules
                                .require(request.path("schedule"))
                                .compose(schedules::view)
                                .map(Reply::ok))
                .delete(
                        ONE,
                        request -> schedules.delete(request.path("schedule")).map(Reply.empty(204)));
    }
}
