paths:
  /v1/imports:
    post:
      tags: [imports]
      operationId: importRows
      security: [{bearer: ["metadata:write:*"]}]
      summary: Import rows
      description: |
        Answers once Kafka has the rows, which are then validated and written as tasks. A bad row is reported under
        its number and costs no other. A request with no `job` is a whole job. With `job` and `first_row` a batch may
        be sent any number of times and counts once; other rows under the same numbers are a 409.

        The body may have `Content-Encoding: gzip`. The request's size limit also holds once it is unzipped.
      parameters:
        - name: namespace
          in: query
          description: For the rows that name none. Flat rows need it.
          schema: {$ref: "#/components/schemas/Name"}
        - name: job
          in: query
          description: Requests with the same name share one report, whose id it is.
          schema: {$ref: "#/components/schemas/Name"}
        - name: first_row
          in: query
          description: The number, in its job, of this batch's first row.
          schema: {type: integer, minimum: 1, default: 1}
        - name: mode
          in: query
          description: |
            `upsert`, the default, replaces each row's document. `merge` applies the row as a merge patch. `snapshot`
            replaces, and once the job is complete deletes the namespace's other documents, unless they were written
            after its `as_of`. A job's first batch decides.
          schema: {$ref: "#/components/schemas/ImportMode"}
        - name: max_deleted
          in: query
          description: A snapshot that would delete more than this share of the namespace is held. The default is 0.1.
          schema: {type: number, minimum: 0, maximum: 1}
        - name: as_of
          in: query
          description: The time of the rows that have no `updated_at`. By default `file_time`, or else when the job began.
          schema: {$ref: "#/components/schemas/Time"}
        - name: file_time
          in: query
          description: When the sender's file was last modified. It dates rows as `as_of` does, but never brings back an erased customer.
          schema: {$ref: "#/components/schemas/Time"}
        - name: dry_run
          in: query
          description: Answer 200 with the rows that would be rejected, and store nothing.
          schema: {type: boolean, default: false}
        - name: id_column
          in: query
          description: Rows are flat. This field is the id, and the others are the document. CSV is always flat.
          schema: {type: string}
        - name: ignore_columns
          in: query
          description: Comma-separated fields of flat rows to leave out.
          schema: {type: string}
        - name: encoding
          in: query
          description: By default the content type's `charset`, or else UTF-8.
          schema: {type: string, examples: [windows-1252]}
        - name: decimal
          in: query
          description: The decimal mark in CSV. With it, numbers may also have marks between thousands.
          schema: {enum: [point, comma]}
        - name: date_format
          in: query
          description: The form of dates that don't start with the year.
          schema: {type: string, examples: [d/M/yyyy]}
        - name: timezone
          in: query
          description: The zone of times that give none.
          schema: {type: string, examples: [Europe/Paris]}
        - name: escape
          in: query
          description: Whether backslashes in CSV are escapes, or those in a database's JSON lines are doubled. With `quote` or `none` they are not. A `dialect` has its own default.
          schema: {enum: [quote, backslash, none], default: quote}
        - name: dialect
          in: query
          description: The program that wrote the file. Without it, a file that two programs would mean differently is a 400.
          schema:
            enum: [csv, excel, postgres-csv, postgres-text, mysql, mysql-batch, redshift, snowflake, bigquery, spark]
        - name: columns
          in: query
          description: Comma-separated column names of CSV that has no header.
          schema: {type: string}
        - name: "null"
          in: query
          description: How CSV spells a null, in place of the dialect's way.
          schema: {type: string, examples: ["NULL"]}
        - name: quote
          in: query
          description: The quotes that enclose cells of CSV, in place of the dialect's.
          schema: {enum: [double, single, none]}
        - name: Tiffin-Import-Digest
          in: header
          description: Stands for all the rows of the job. A job keeps that of its first batch, and a batch with another is a 409.
          schema: {type: string, pattern: "^[!-~]{1,128}$"}
        - name: Content-Encoding
          in: header
          schema: {type: string, examples: [gzip]}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              items: {$ref: "#/components/schemas/ImportRow"}
          application/x-ndjson:
            schema: {type: string, description: A row on each line.}
          text/csv:
            schema: {type: string, description: A header and flat rows. Cells take their types from the schema.}
          text/tab-separated-values:
            schema: {type: string, description: Read as CSV is.}
      responses:
        "202":
          description: |
            Kafka has the rows. Or this is a dry run of a whole snapshot whose scan took over 20 s, and the report
            will have the result.
          headers:
            Location:
              required: true
              description: The job's report.
              schema: {type: string}
          content:
            application/json:
              schema:
                type: object
                required: [id, rows]
                properties:
                  id: {$ref: "#/components/schemas/Name"}
                  rows: {type: integer, description: In this request.}
        "200":
          description: The result of a dry run.
          content:
            application/json:
              schema:
                type: object
                required: [rows, rejects, created, changed, deleted, unchanged, stale, existing, lost_fields]
                properties:
                  rows: {type: integer}
                  created: {type: integer}
                  changed: {type: integer}
                  deleted:
                    type: integer
                    description: With no `job`, this includes the documents that a snapshot doesn't name.
                  unchanged: {type: integer}
                  stale: {type: integer}
                  existing: {type: integer, description: The changed and unchanged rows whose document exists and stays.}
                  lost_fields: {$ref: "#/components/schemas/LostFields"}
                  reason: {type: string, description: "With no `job`, why the import would be held."}
                  rejects:
                    type: array
                    items: {$ref: "#/components/schemas/ImportReject"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [imports]
      operationId: listImports
      security: [{bearer: ["metadata:write:*"]}, {bearer: ["ops:read"]}]
      summary: List the reports, by id
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/ImportReport"}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/{id}:
    parameters:
      - $ref: "#/components/parameters/ImportId"
    get:
      tags: [imports]
      operationId: getImport
      security: [{bearer: ["metadata:write:*"]}, {bearer: ["ops:read"]}]
      summary: A job's report
      responses:
        "200": {$ref: "#/components/responses/ImportReport"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [imports]
      operationId: cancelImport
      security: [{bearer: ["metadata:write:*"]}]
      summary: Cancel a job
      description: |
        Rows that are being written finish, and what is written stays. A job that is done stays done.
        A snapshot that is already deleting gets 409.
      responses:
        "200": {$ref: "#/components/responses/ImportReport"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/{id}/finish:
    parameters:
      - $ref: "#/components/parameters/ImportId"
    post:
      tags: [imports]
      operationId: finishImport
      security: [{bearer: ["metadata:write:*"]}]
      summary: Say how many rows a job has
      description: It may come before the last batches, and may be repeated with the same number.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [rows]
              additionalProperties: false
              properties:
                rows: {type: integer, minimum: 0}
      responses:
        "200": {$ref: "#/components/responses/ImportReport"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/{id}/approve:
    parameters:
      - $ref: "#/components/parameters/ImportId"
    post:
      tags: [imports]
      operationId: approveImport
      security: [{bearer: ["metadata:write:*"]}]
      summary: Let a held job go on
      description: A job may be held twice, for the fields that it would clear and for what it would delete.
      parameters:
        - name: hold
          in: query
          description: The `hold` of the report that you saw. A second hold needs it, so that a repeated call can't pass it.
          schema: {$ref: "#/components/schemas/ImportHold"}
      responses:
        "200": {$ref: "#/components/responses/ImportReport"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/{id}/undo:
    parameters:
      - $ref: "#/components/parameters/ImportId"
    post:
      tags: [imports]
      operationId: undoImport
      security: [{bearer: ["metadata:write:*"]}]
      summary: Undo a job
      description: |
        Stops the job, and returns each document that it created, changed or deleted to what it was. A later write
        stays, and so does an erasure. The job is `running` meanwhile, and ends as `undone`.
      responses:
        "202": {$ref: "#/components/responses/ImportReport"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports/{id}/rejects:
    parameters:
      - $ref: "#/components/parameters/ImportId"
    get:
      tags: [imports]
      operationId: listImportRejects
      security: [{bearer: ["metadata:write:*"]}]
      summary: A job's rejected rows, in order
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page, which may be short though more follow.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/ImportReject"}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/settings/imports:
    get:
      tags: [imports]
      operationId: getImportSettings
      security: [{bearer: ["metadata:write:*"]}, {bearer: ["ops:read"]}]
      summary: The fleet's pace
      responses:
        "200": {$ref: "#/components/responses/ImportSettings"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [imports]
      operationId: putImportSettings
      security: [{bearer: ["admin"]}]
      summary: Change the fleet's pace, or pause it
      description: A field that is left out keeps its value.
      parameters:
        - $ref: "#/components/parameters/SettingIfMatch"
        - $ref: "#/components/parameters/SettingIfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ImportSettings"}
      responses:
        "200": {$ref: "#/components/responses/ImportSettings"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        default: {$ref: "#/components/responses/Problem"}

components:
  parameters:
    ImportId:
      name: id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Name"}
  responses:
    ImportReport:
      description: The report.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ImportReport"}
    ImportSettings:
      description: The settings in force.
      headers: {ETag: {$ref: "#/components/headers/SettingETag"}}
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/ImportSettings"}]
            required: [rows_per_second, paused]
  schemas:
    ImportRow:
      anyOf:
        - title: Enveloped
          type: object
          description: It has either `data` or `deleted`.
          required: [customer_id]
          additionalProperties: false
          properties:
            customer_id: {type: [string, integer]}
            namespace: {$ref: "#/components/schemas/Name"}
            data: {description: The whole document.}
            deleted: {type: boolean}
            updated_at: {$ref: "#/components/schemas/Time"}
        - title: Flat
          type: object
          description: Only with `id_column`.
          additionalProperties: true
        - title: Rejected by the sender
          type: object
          description: Keeps the place of a row that the sender couldn't read, so that the report has it.
          required: [rejected]
          additionalProperties: false
          properties:
            customer_id: {type: [string, "null"]}
            rejected: {type: string, description: The cause.}
    ImportReport:
      type: object
      description: |
        `rows` is the sum of the six counts that follow it. The fields from `mode` on are absent if the job began while
        the fleet had a node of the first release.
      required: [id, state, rows, written, unchanged, stale, rejected, pending, skipped, began_at]
      properties:
        id: {$ref: "#/components/schemas/Name"}
        state:
          enum: [open, running, held, done, cancelled, undone]
          description: A job is open until it is finished, though its rows are written meanwhile.
        rows: {type: integer}
        written: {type: integer}
        unchanged: {type: integer, description: Equal to the stored document.}
        stale: {type: integer, description: Older than what is stored.}
        rejected: {type: integer}
        pending: {type: integer}
        skipped: {type: integer, description: Not reached before a cancel.}
        first_missing_row: {type: integer, description: Present while a finished job waits for a batch.}
        began_at: {$ref: "#/components/schemas/Time"}
        mode: {$ref: "#/components/schemas/ImportMode"}
        namespace: {type: string, description: Present if the job has only one.}
        as_of: {$ref: "#/components/schemas/Time"}
        by: {type: string, description: Who sent the first batch.}
        created: {type: integer}
        changed: {type: integer}
        deleted: {type: integer, description: "Documents that a row deleted, or that a snapshot didn't name."}
        lost_fields: {$ref: "#/components/schemas/LostFields"}
        max_deleted: {type: number}
        hold: {$ref: "#/components/schemas/ImportHold"}
        reason: {type: string, description: "Why the job is held, why Tiffin cancelled it, or which snapshot kept its undo from restoring."}
        preview:
          type: object
          description: What approving a held job would do.
          required: [created, changed, deleted, lost_fields]
          properties:
            created: {type: integer}
            changed: {type: integer}
            deleted: {type: integer}
            lost_fields: {$ref: "#/components/schemas/LostFields"}
        phase:
          enum: [checking, writing, finding_absent, deleting, undoing]
          description: Present while the job is running.
        progress:
          type: object
          description: The phase's rows or documents.
          required: [done]
          properties:
            done: {type: integer}
            total: {type: integer}
        undo:
          type: object
          required: [restored, kept, by]
          properties:
            restored: {type: integer}
            kept: {type: integer, description: "Documents that a later write, snapshot or erasure has settled."}
            expired: {type: integer, description: "Documents whose earlier version is no longer kept, if there are any."}
            by: {type: string}
        undo_until: {$ref: "#/components/schemas/Time"}
        dry_run: {type: boolean, description: The counts are what a snapshot would do.}
    ImportHold:
      enum: [writing, deleting]
      description: What approval would let a held job do.
    ImportMode:
      enum: [upsert, merge, snapshot]
    LostFields:
      type: object
      description: For each field, as a JSON Pointer, how many documents stay but lose its value.
      additionalProperties: {type: integer}
    ImportReject:
      type: object
      required: [row, customer_id, detail]
      properties:
        row: {type: integer, minimum: 1}
        customer_id: {type: [string, "null"]}
        detail: {type: string}
    ImportSettings:
      type: object
      additionalProperties: false
      properties:
        rows_per_second: {$ref: "#/components/schemas/ImportRate"}
        paused: {$ref: "#/components/schemas/Paused"}
    ImportRate:
      type: [integer, "null"]
      description: Rows a second, for all jobs and nodes together. Null is no limit.
      minimum: 1
      maximum: 10000000
      default: 2000
