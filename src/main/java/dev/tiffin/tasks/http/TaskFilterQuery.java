package dev.tiffin.tasks.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tiffin.platform.http.ApiRequest;
import dev.tiffin.platform.input.RequestField;
import dev.tiffin.platform.json.Json;
import dev.tiffin.tasks.model.TaskFilter;

/** The query parameters that every list of tasks takes. */
final class TaskFilterQuery {
    /** For a route's path. */
    static final String PARAMETERS = String.join("&", TaskFilter.FIELDS);

    private TaskFilterQuery() {}

    static TaskFilter of(ApiRequest request) {
        return TaskFilter.parse(RequestField.root(fields(request)));
    }

    /** As the bridge would have them. */
    static ObjectNode fields(ApiRequest request) {
        ObjectNode fields = Json.object();
        TaskFilter.FIELDS.forEach(name -> request.query(name).ifPresent(value -> fields.put(name, value)));
        return fields;
    }
}
