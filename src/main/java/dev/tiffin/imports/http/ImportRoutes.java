package dev.tiffin.imports.http;

import dev.tiffin.documents.model.ImportMode;
import dev.tiffin.imports.jobs.ImportAccess;
import dev.tiffin.imports.jobs.ImportCommands;
import dev.tiffin.imports.jobs.ImportDryRuns;
import dev.tiffin.imports.jobs.ImportJobs;
import dev.tiffin.imports.jobs.ImportPace;
import dev.tiffin.imports.jobs.ImportRejects;
import dev.tiffin.imports.jobs.ImportSubmitter;
import dev.tiffin.imports.model.ImportJob;
import dev.tiffin.imports.model.ImportRequest;
import dev.tiffin.imports.model.ImportSettings;
import dev.tiffin.platform.auth.AccessRule;
import dev.tiffin.platform.auth.AccessScope;
import dev.tiffin.platform.http.ApiReply;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.http.RouteTable;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.input.ResourceNames;
import dev.tiffin.platform.json.Problems;
import io.vertx.core.Future;

/** Takes rows, and serves their reports and the fleet's pace. */
public record ImportRoutes(
        UploadReader uploads,
        ImportSubmitter submitter,
        ImportDryRuns dryRuns,
        ImportCommands commands,
        ImportJobs jobs,
        ImportRejects rejected,
        ImportPace pace) {
    private static final AccessRule SENDERS =
            AccessRule.anyOf(AccessScope.METADATA_WRITE).onAnyName();
    private static final AccessRule VIEWERS =
            AccessRule.anyOf(AccessScope.METADATA_WRITE, AccessScope.OPS_READ).onAnyName();

    record Accepted(String id, int rows) {}

    public void mount(RouteTable routes) {
        String options = "namespace&job&first_row&as_of&file_time&dry_run&id_column&ignore_columns&encoding&decimal"
                + "&date_format&timezone&escape&dialect&columns&null&quote&mode&max_deleted";
        routes.post("/v1/imports?" + options, SENDERS, this::postRows)
                .get("/v1/imports?cursor&limit", VIEWERS, request -> ok(jobs.reports(request.page(), viewer(request))))
                .get("/v1/imports/{id}", VIEWERS, request -> ok(jobs.report(request.path("id"), viewer(request))))
                .delete(
                        "/v1/imports/{id}",
                        SENDERS,
                        request -> ok(commands.cancel(request.path("id"), sender(request))))
                .post("/v1/imports/{id}/finish", SENDERS, this::finish)
                .post(
                        "/v1/imports/{id}/approve?hold",
                        SENDERS,
                        request -> ok(commands.approve(
                                request.path("id"), request.query("hold").orElse(null), sender(request))))
                .post(
                        "/v1/imports/{id}/undo",
                        SENDERS,
                        request -> commands.undo(request.path("id"), sender(request))
                                .map(report -> ApiReply.json(202, report)))
                .get("/v1/imports/{id}/rejects?cursor&limit", SENDERS, this::rejects)
                .get("/v1/settings/imports", VIEWERS, request -> tagged(pace.settings()))
                .put(
                        "/v1/settings/imports",
                        AccessRule.ADMIN,
                        request -> tagged(pace.change(RequestField.root(request.json()), request.condition())));
    }

    private Future<ApiReply> postRows(ApiRequest request) {
        String job = request.query("job")
                .map(name -> ResourceNames.check("job", name))
                .orElse(null);
        long firstRow = request.wholeNumber("first_row", 1, ImportJob.MAX_ROWS).orElse(1L);
        ImportRequest options = uploads.jobOptions(request);
        if ((!options.dryRun() || options.mode() == ImportMode.SNAPSHOT) && job == null && firstRow != 1) {
            throw Problems.malformed("?first_row needs ?job, since a request with no job is a whole one");
        }
        return uploads.read(request, sender(request), firstRow, upload -> {
            int rows = upload.rows().size();
            if (options.dryRun()) {
                return dryRuns.run(job, upload, options, sender(request))
                        .map(answer -> answer.unfinishedJob() == null
                                ? ApiReply.ok(answer.result())
                                : accepted(answer.unfinishedJob(), new Accepted(answer.unfinishedJob(), rows)));
            }
            return submitter
                    .submit(job, upload, options, sender(request))
                    .map(id -> accepted(id, new Accepted(id, rows)));
        });
    }

    private static ApiReply accepted(String job, Object body) {
        return ApiReply.json(202, body).withHeader("Location", "/v1/imports/" + job);
    }

    private Future<ApiReply> finish(ApiRequest request) {
        long rows = request.envelope("rows").get("rows").wholeNumber(0, ImportJob.MAX_ROWS);
        return ok(commands.finish(request.path("id"), rows, sender(request)));
    }

    private Future<ApiReply> rejects(ApiRequest request) {
        return ok(rejected.page(request.path("id"), request.page(), sender(request)));
    }

    private static ImportAccess sender(ApiRequest request) {
        return new ImportAccess(request.caller(), SENDERS);
    }

    private static ImportAccess viewer(ApiRequest request) {
        return new ImportAccess(request.caller(), VIEWERS);
    }

    private static Future<ApiReply> ok(Future<?> body) {
        return body.map(ApiReply::ok);
    }

    private static Future<ApiReply> tagged(Future<ImportSettings> settings) {
        return settings.map(body -> ApiReply.ok(body).withETagOf(body));
    }
}
