---
openapi: "3.1.0"
info:
  title: "Tiffin"
  version: "1"
  description: "Tasks on Kafka and customer metadata on DynamoDB.\n\nNames are snake_case, times are RFC 3339, and durations look like `250ms`, `10s`, `5m`, `2h` or `30d`. A body is\ntaken as JSON whatever its content type. An unknown field or query parameter is a 400. Numbers come back digit\nfor digit.\n\nA node with the `api` role serves every route. A `worker` node serves health, metrics, the console's files, the\nverticles and the status of tracked tasks. A `fallback` node serves health, metrics and reads of customers.\n"
  license:
    name: "Apache-2.0"
    identifier: "Apache-2.0"
servers:
- url: "/"
tags:
- name: "namespaces"
- name: "metadata"
- name: "imports"
- name: "queues"
- name: "tasks"
- name: "operations"
paths:
  /health/live:
    get:
      tags:
      - "operations"
      operationId: "live"
      security: []
      summary: "Whether the process answers"
      responses:
        "200":
          description: "It does."
          content:
            application/json:
              example:
                status: "live"
  /health/ready:
    get:
      tags:
      - "operations"
      operationId: "ready"
      security: []
      summary: "Whether the node should get traffic"
      description: "An outage of Kafka or the store makes a node `degraded`, not unready."
      responses:
        "200":
          description: "Ready or degraded."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Readiness"
        "503":
          description: "Starting or draining."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Readiness"
  /v1/verticles:
    get:
      tags:
      - "operations"
      operationId: "listVerticles"
      security:
      - bearer:
        - "ops:read"
      summary: "The verticles at work on this node"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "A node without the worker role has no `dispatcher` and no `worker`."
          content:
            application/json:
              example:
                items:
                - name: "http"
                  instances: 4
        default:
          $ref: "#/components/responses/Problem"
  /v1/verticles/{name}:
    parameters:
    - name: "name"
      in: "path"
      required: true
      schema:
        enum:
        - "http"
        - "reader"
        - "writer"
        - "dispatcher"
        - "worker"
    - name: "role"
      in: "query"
      description: "Only nodes with this role. Without it, the change also replaces each role's own number."
      schema:
        enum:
        - "api"
        - "worker"
    put:
      tags:
      - "operations"
      operationId: "scaleVerticle"
      security:
      - bearer:
        - "admin"
      summary: "Set a verticle's instances on every node, present or future"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
              required:
              - "instances"
              additionalProperties: false
              properties:
                instances:
                  type: "integer"
                  minimum: 1
                  maximum: 64
      responses:
        "200":
          description: "Stored, and in force on this node. The others follow within about a second."
          content:
            application/json:
              example:
                name: "http"
                instances: 4
                role: "api"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "operations"
      operationId: "resetVerticle"
      security:
      - bearer:
        - "admin"
      summary: "Forget the number, so that each node's settings decide again"
      responses:
        "204":
          description: "Forgotten."
        default:
          $ref: "#/components/responses/Problem"
  /v1/settings/verticles:
    get:
      tags:
      - "operations"
      operationId: "listVerticleSettings"
      security:
      - bearer:
        - "ops:read"
      summary: "The numbers of instances that are stored for the fleet"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "The verticles that have been scaled. A number in `roles` wins over `instances`, which may be absent. Where\nneither applies, a node's own settings decide.\n"
          content:
            application/json:
              example:
                items:
                - name: "http"
                  instances: 2
                  roles:
                    api: 4
        default:
          $ref: "#/components/responses/Problem"
  /metrics:
    get:
      tags:
      - "operations"
      operationId: "metrics"
      security: []
      summary: "This node's metrics"
      responses:
        "200":
          description: "The Prometheus text format."
          content:
            text/plain:
              schema:
                type: "string"
  /:
    get:
      tags:
      - "operations"
      operationId: "console"
      security: []
      summary: "The console"
      responses:
        "200":
          description: "Its page."
          content:
            text/html:
              schema:
                type: "string"
  /openapi.json:
    get:
      tags:
      - "operations"
      operationId: "reference"
      security: []
      summary: "This reference"
      responses:
        "200":
          description: "An OpenAPI 3.1 document."
          content:
            application/json:
              schema:
                type: "object"
  /v1/namespaces:
    get:
      tags:
      - "namespaces"
      operationId: "listNamespaces"
      security:
      - bearer:
        - "namespaces:manage:*"
      - bearer:
        - "metadata:read:*"
      - bearer:
        - "metadata:write:*"
      - bearer:
        - "ops:read"
      summary: "List the namespaces, by name"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page, with those that are being deleted."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "items"
                - "next"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/Namespace"
                  next:
                    $ref: "#/components/schemas/Next"
        default:
          $ref: "#/components/responses/Problem"
  /v1/namespaces/{namespace}:
    parameters:
    - name: "namespace"
      in: "path"
      required: true
      schema:
        $ref: "#/components/schemas/Name"
    put:
      tags:
      - "namespaces"
      operationId: "putNamespace"
      security:
      - bearer:
        - "namespaces:manage:{namespace}"
      summary: "Create a namespace, or replace its settings"
      description: "A changed schema gets the next version. It is a 409 if it could refuse a document that any earlier version\ntook; each of the `errors` then points into such a document, with `*` for any property or item. An invalid\nschema is a 400. The name of a namespace that is being deleted is a 409.\n"
      parameters:
      - $ref: "#/components/parameters/Force"
      - name: "dry_run"
        in: "query"
        description: "Give the answer, but change nothing."
        schema:
          type: "boolean"
          default: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NamespaceDefinition"
            example:
              owner: "growth"
              schema:
                type: "object"
                properties:
                  diet:
                    enum:
                    - "any"
                    - "vegan"
                additionalProperties: false
      responses:
        "200":
          description: "The namespace as it now is."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Namespace"
        default:
          $ref: "#/components/responses/Problem"
    get:
      tags:
      - "namespaces"
      operationId: "getNamespace"
      security:
      - bearer:
        - "namespaces:manage:{namespace}"
      - bearer:
        - "metadata:read:{namespace}"
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "ops:read"
      summary: "A namespace's settings and schema"
      responses:
        "200":
          description: "The namespace."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Namespace"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "namespaces"
      operationId: "deleteNamespace"
      security:
      - bearer:
        - "namespaces:manage:{namespace}"
      summary: "Delete a namespace and all its documents"
      responses:
        "202":
          description: "The documents are hidden, and are being removed. Once they are gone, a GET is a 404."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Namespace"
        default:
          $ref: "#/components/responses/Problem"
  /v1/namespaces/{namespace}/versions/{version}:
    get:
      tags:
      - "namespaces"
      operationId: "getSchemaVersion"
      security:
      - bearer:
        - "namespaces:manage:{namespace}"
      - bearer:
        - "metadata:read:{namespace}"
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "ops:read"
      summary: "One version of a namespace's schema"
      parameters:
      - name: "namespace"
        in: "path"
        required: true
        schema:
          $ref: "#/components/schemas/Name"
      - name: "version"
        in: "path"
        required: true
        schema:
          type: "integer"
          minimum: 1
      responses:
        "200":
          description: "The schema."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "version"
                - "schema"
                properties:
                  version:
                    type: "integer"
                  schema:
                    type:
                    - "object"
                    - "boolean"
        default:
          $ref: "#/components/responses/Problem"
  /v1/customers/{id}/metadata:
    parameters:
    - $ref: "#/components/parameters/CustomerId"
    get:
      tags:
      - "metadata"
      operationId: "readCustomer"
      security:
      - bearer:
        - "metadata:read:*"
      - bearer:
        - "self"
      summary: "Read all or some of a customer's documents"
      parameters:
      - name: "namespaces"
        in: "query"
        description: "Names separated by commas. One that doesn't exist is left out of the reply."
        schema:
          type: "string"
      - $ref: "#/components/parameters/Consistent"
      - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The documents. An unknown customer has none."
          headers:
            ETag:
              $ref: "#/components/headers/ETag"
            Tiffin-Source:
              $ref: "#/components/headers/Source"
            Age:
              $ref: "#/components/headers/Age"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CustomerMetadata"
        "304":
          description: "The caller has this reply."
        default:
          $ref: "#/components/responses/Problem"
  /v1/customers/{id}/metadata/{namespace}:
    parameters:
    - $ref: "#/components/parameters/CustomerId"
    - $ref: "#/components/parameters/DocumentNamespace"
    get:
      tags:
      - "metadata"
      operationId: "readDocument"
      security:
      - bearer:
        - "metadata:read:{namespace}"
      - bearer:
        - "self"
      summary: "Read one document"
      parameters:
      - $ref: "#/components/parameters/Consistent"
      - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The document itself. If there is none, the answer is 404."
          headers:
            ETag:
              $ref: "#/components/headers/ETag"
            Tiffin-Source:
              $ref: "#/components/headers/Source"
            Age:
              $ref: "#/components/headers/Age"
          content:
            application/json:
              schema: {}
        "304":
          description: "The caller has this version."
        default:
          $ref: "#/components/responses/Problem"
    put:
      tags:
      - "metadata"
      operationId: "putDocument"
      security:
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "self"
      summary: "Create or replace a document"
      parameters:
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              description: "Any JSON value that the namespace's schema allows."
      responses:
        "200":
          $ref: "#/components/responses/Written"
        default:
          $ref: "#/components/responses/Problem"
    patch:
      tags:
      - "metadata"
      operationId: "patchDocument"
      security:
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "self"
      summary: "Apply a JSON Merge Patch, creating the document if it is absent"
      parameters:
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IfNoneMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema:
              description: "RFC 7396. A null removes its field."
      responses:
        "200":
          $ref: "#/components/responses/Written"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "metadata"
      operationId: "deleteDocument"
      security:
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "self"
      summary: "Delete a document"
      description: "It succeeds for an absent document too, and leaves a tombstone that older import rows lose to."
      parameters:
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          $ref: "#/components/responses/Written"
        default:
          $ref: "#/components/responses/Problem"
  /v1/customers/{id}/metadata/{namespace}/increment:
    parameters:
    - $ref: "#/components/parameters/CustomerId"
    - $ref: "#/components/parameters/DocumentNamespace"
    post:
      tags:
      - "metadata"
      operationId: "incrementDocument"
      security:
      - bearer:
        - "metadata:write:{namespace}"
      - bearer:
        - "self"
      summary: "Add to numbers in a document, atomically and exactly"
      parameters:
      - $ref: "#/components/parameters/IfMatch"
      - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
              description: "JSON Pointers and amounts. What is absent starts at 0."
              minProperties: 1
              additionalProperties:
                type: "number"
            example:
              /orders: 1
              /spent: 19.9
      responses:
        "200":
          $ref: "#/components/responses/Written"
        default:
          $ref: "#/components/responses/Problem"
  /v1/customers/{id}:
    parameters:
    - $ref: "#/components/parameters/CustomerId"
    delete:
      tags:
      - "metadata"
      operationId: "eraseCustomer"
      security:
      - bearer:
        - "metadata:write"
      summary: "Erase a customer from every namespace"
      description: "Other nodes' caches and the fallback copy follow through the change feed."
      responses:
        "200":
          description: "The store holds none of the customer's documents."
          content:
            application/json:
              example:
                customer_id: "42"
                erased: true
        default:
          $ref: "#/components/responses/Problem"
  /v1/metadata/lookup:
    post:
      tags:
      - "metadata"
      operationId: "lookUpCustomers"
      security:
      - bearer:
        - "metadata:read:*"
      - bearer:
        - "self"
      summary: "Read many customers"
      parameters:
      - $ref: "#/components/parameters/Consistent"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
              required:
              - "customer_ids"
              additionalProperties: false
              properties:
                customer_ids:
                  type: "array"
                  description: "Up to 500 by default."
                  items:
                    type:
                    - "string"
                    - "integer"
                namespaces:
                  type: "array"
                  items:
                    $ref: "#/components/schemas/Name"
      responses:
        "200":
          description: "One item for each id, in order. If any customer can't be read, the lookup fails."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "items"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/CustomerMetadata"
                      required:
                      - "source"
                      properties:
                        source:
                          $ref: "#/components/schemas/Source"
                        age:
                          type: "integer"
                          description: "Seconds, for `stale` and `fallback`."
        default:
          $ref: "#/components/responses/Problem"
  /v1/settings/changes:
    get:
      tags:
      - "metadata"
      operationId: "getChangeFeed"
      security:
      - bearer:
        - "ops:read"
      summary: "Show the Kafka clusters of the change feed"
      responses:
        "200":
          description: "The placement, with what is left to read."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FeedPlacement"
                properties:
                  backlog:
                    type: "object"
                    description: "By cluster and subscription. It is null for a cluster that doesn't answer."
              example:
                submit:
                  main: 1
                consume:
                - "main"
                backlog:
                  main:
                    fallback: 0
        default:
          $ref: "#/components/responses/Problem"
    put:
      tags:
      - "metadata"
      operationId: "moveChangeFeed"
      security:
      - bearer:
        - "admin"
      summary: "Move the change feed between Kafka clusters"
      description: "Dropping a cluster from `consume` is a 409 while it has a weight or a backlog."
      parameters:
      - $ref: "#/components/parameters/Force"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/FeedPlacement"
      responses:
        "200":
          description: "The new placement, which every node has within 2 s."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/FeedPlacement"
        default:
          $ref: "#/components/responses/Problem"
  /v1/imports:
    post:
      tags:
      - "imports"
      operationId: "importRows"
      security:
      - bearer:
        - "metadata:write:*"
      summary: "Import rows"
      description: "Answers once Kafka has the rows, which are then validated and written as tasks. A bad row is reported under\nits number and costs no other. A request with no `job` is a whole job. With `job` and `first_row` a batch may\nbe sent any number of times and counts once; other rows under the same numbers are a 409.\n\nThe body may have `Content-Encoding: gzip`. The request's size limit also holds once it is unzipped.\n"
      parameters:
      - name: "namespace"
        in: "query"
        description: "For the rows that name none. Flat rows need it."
        schema:
          $ref: "#/components/schemas/Name"
      - name: "job"
        in: "query"
        description: "Requests with the same name share one report, whose id it is."
        schema:
          $ref: "#/components/schemas/Name"
      - name: "first_row"
        in: "query"
        description: "The number, in its job, of this batch's first row."
        schema:
          type: "integer"
          minimum: 1
          default: 1
      - name: "as_of"
        in: "query"
        description: "The time of the rows that have no `updated_at`. By default, when the job began."
        schema:
          $ref: "#/components/schemas/Time"
      - name: "dry_run"
        in: "query"
        description: "Answer 200 with the rows that would be rejected, and store nothing."
        schema:
          type: "boolean"
          default: false
      - name: "id_column"
        in: "query"
        description: "Rows are flat. This field is the id, and the others are the document. CSV is always flat."
        schema:
          type: "string"
      - name: "ignore_columns"
        in: "query"
        description: "Comma-separated fields of flat rows to leave out."
        schema:
          type: "string"
      - name: "encoding"
        in: "query"
        description: "By default the content type's `charset`, or else UTF-8."
        schema:
          type: "string"
          examples:
          - "windows-1252"
      - name: "decimal"
        in: "query"
        description: "The decimal mark in CSV. With it, numbers may also have marks between thousands."
        schema:
          enum:
          - "point"
          - "comma"
      - name: "date_format"
        in: "query"
        description: "The form of dates that don't start with the year."
        schema:
          type: "string"
          examples:
          - "d/M/yyyy"
      - name: "timezone"
        in: "query"
        description: "The zone of times that give none."
        schema:
          type: "string"
          examples:
          - "Europe/Paris"
      - name: "escape"
        in: "query"
        description: "How CSV writes a quote within quotes. Spark uses `backslash`."
        schema:
          enum:
          - "quote"
          - "backslash"
          default: "quote"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "array"
              items:
                $ref: "#/components/schemas/ImportRow"
          application/x-ndjson:
            schema:
              type: "string"
              description: "A row on each line."
          text/csv:
            schema:
              type: "string"
              description: "A header and flat rows. Cells take their types from the schema."
      responses:
        "202":
          description: "Kafka has the rows."
          headers:
            Location:
              description: "The job's report."
              schema:
                type: "string"
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "id"
                - "rows"
                properties:
                  id:
                    $ref: "#/components/schemas/Name"
                  rows:
                    type: "integer"
                    description: "In this request."
        "200":
          description: "The result of a dry run."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "rows"
                - "rejects"
                properties:
                  rows:
                    type: "integer"
                  rejects:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/ImportReject"
        default:
          $ref: "#/components/responses/Problem"
    get:
      tags:
      - "imports"
      operationId: "listImports"
      security:
      - bearer:
        - "metadata:write:*"
      - bearer:
        - "ops:read"
      summary: "List the reports, by id"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "A page."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "items"
                - "next"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/ImportReport"
                  next:
                    $ref: "#/components/schemas/Next"
        default:
          $ref: "#/components/responses/Problem"
  /v1/imports/{id}:
    parameters:
    - $ref: "#/components/parameters/ImportId"
    get:
      tags:
      - "imports"
      operationId: "getImport"
      security:
      - bearer:
        - "metadata:write:*"
      - bearer:
        - "ops:read"
      summary: "A job's report"
      responses:
        "200":
          $ref: "#/components/responses/ImportReport"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "imports"
      operationId: "cancelImport"
      security:
      - bearer:
        - "metadata:write:*"
      summary: "Cancel a job"
      description: "Rows that are being written finish, and what is written stays. A job that is done stays done."
      responses:
        "200":
          $ref: "#/components/responses/ImportReport"
        default:
          $ref: "#/components/responses/Problem"
  /v1/imports/{id}/finish:
    parameters:
    - $ref: "#/components/parameters/ImportId"
    post:
      tags:
      - "imports"
      operationId: "finishImport"
      security:
      - bearer:
        - "metadata:write:*"
      summary: "Say how many rows a job has"
      description: "It may come before the last batches, and may be repeated with the same number."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
              required:
              - "rows"
              additionalProperties: false
              properties:
                rows:
                  type: "integer"
                  minimum: 0
      responses:
        "200":
          $ref: "#/components/responses/ImportReport"
        default:
          $ref: "#/components/responses/Problem"
  /v1/imports/{id}/rejects:
    parameters:
    - $ref: "#/components/parameters/ImportId"
    get:
      tags:
      - "imports"
      operationId: "listImportRejects"
      security:
      - bearer:
        - "metadata:write:*"
      summary: "A job's rejected rows, in order"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "A page, which may be short though more follow."
          content:
            application/json:
              schema:
                type: "object"
                required:
                - "items"
                - "next"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/ImportReject"
                  next:
                    $ref: "#/components/schemas/Next"
        default:
          $ref: "#/components/responses/Problem"
  /v1/settings/imports:
    get:
      tags:
      - "imports"
      operationId: "getImportSettings"
      security:
      - bearer:
        - "metadata:write:*"
      - bearer:
        - "ops:read"
      summary: "The fleet's pace"
      responses:
        "200":
          $ref: "#/components/responses/ImportSettings"
        default:
          $ref: "#/components/responses/Problem"
    put:
      tags:
      - "imports"
      operationId: "putImportSettings"
      security:
      - bearer:
        - "admin"
      summary: "Change the fleet's pace, or pause it"
      description: "A field that is left out keeps its value."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ImportSettings"
      responses:
        "200":
          $ref: "#/components/responses/ImportSettings"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues:
    get:
      tags:
      - "queues"
      operationId: "listQueues"
      security:
      - bearer:
        - "queues:manage:*"
      - bearer:
        - "ops:read"
      summary: "List queues, with their figures"
      parameters:
      - name: "system"
        in: "query"
        description: "Include Tiffin's own queues, `tiffin.*`."
        schema:
          type: "boolean"
          default: false
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page."
          content:
            application/json:
              schema:
                type: "object"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/Queue"
                  next:
                    $ref: "#/components/schemas/Next"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}:
    parameters:
    - $ref: "#/components/parameters/Queue"
    get:
      tags:
      - "queues"
      operationId: "getQueue"
      security:
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "A queue's settings in force, and its figures"
      responses:
        "200":
          $ref: "#/components/responses/Queue"
        default:
          $ref: "#/components/responses/Problem"
    put:
      tags:
      - "queues"
      operationId: "putQueue"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Create a queue, or replace its settings"
      description: "What is left out takes its default, apart from `partitions` and `clusters`, which stay. Raising `partitions`,\nor dropping a cluster that still has work, is a 409 unless forced.\n"
      parameters:
      - $ref: "#/components/parameters/Force"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
              - $ref: "#/components/schemas/QueueSettings"
              - required:
                - "owner"
      responses:
        "200":
          $ref: "#/components/responses/Queue"
        default:
          $ref: "#/components/responses/Problem"
    patch:
      tags:
      - "queues"
      operationId: "patchQueue"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Change some of a queue's settings"
      description: "A JSON Merge Patch (RFC 7396). A null restores a default."
      parameters:
      - $ref: "#/components/parameters/Force"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
            example:
              paused: true
      responses:
        "200":
          $ref: "#/components/responses/Queue"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "queues"
      operationId: "deleteQueue"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Delete a queue"
      description: "One with unfinished tasks, delayed tasks, dead letters or a schedule is a 409 unless forced."
      parameters:
      - $ref: "#/components/parameters/Force"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/purge:
    parameters:
    - $ref: "#/components/parameters/Queue"
    post:
      tags:
      - "queues"
      operationId: "purgeQueue"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Cancel all that was submitted before a time"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: "object"
              required:
              - "before"
              additionalProperties: false
              properties:
                before:
                  $ref: "#/components/schemas/Time"
                name:
                  type: "string"
                  description: "Only tasks with this name."
      responses:
        "204":
          description: "Those tasks won't start, and running ones are told to stop."
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/running:
    parameters:
    - $ref: "#/components/parameters/Queue"
    - $ref: "#/components/parameters/Cursor"
    - $ref: "#/components/parameters/Limit"
    get:
      tags:
      - "queues"
      operationId: "listRunning"
      security:
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "The oldest tasks that are running, or holding their key until a retry"
      description: "Up to 50 from each node, oldest first."
      responses:
        "200":
          description: "One page."
          content:
            application/json:
              example:
                items:
                - id: "a1"
                  name: "charge"
                  key: "42"
                  state: "retrying"
                  attempt: 3
                  since: "2026-01-31T09:30:00Z"
                  until: "2026-01-31T09:30:08Z"
                  last_error: "card declined"
                  node: "node-5f2a1c"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/running/{id}/fail:
    parameters:
    - $ref: "#/components/parameters/Queue"
    - $ref: "#/components/parameters/TaskId"
    post:
      tags:
      - "queues"
      operationId: "failRunning"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Make a stuck task a dead letter"
      responses:
        "204":
          description: "The node that had the task has stopped it."
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/workers:
    parameters:
    - $ref: "#/components/parameters/Queue"
    - $ref: "#/components/parameters/Cursor"
    - $ref: "#/components/parameters/Limit"
    get:
      tags:
      - "queues"
      operationId: "listWorkers"
      security:
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "The workers on every node"
      responses:
        "200":
          description: "One page. `kind` is async, blocking, bridge or webhook. No `names` means all."
          content:
            application/json:
              example:
                items:
                - worker: "java"
                  kind: "async"
                  credits: 1000
                  in_flight: 3
                  names:
                  - "charge"
                  node: "node-5f2a1c"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/partitions:
    parameters:
    - $ref: "#/components/parameters/Queue"
    - $ref: "#/components/parameters/Cursor"
    - $ref: "#/components/parameters/Limit"
    get:
      tags:
      - "queues"
      operationId: "listPartitions"
      security:
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "Each partition's node and backlog"
      responses:
        "200":
          description: "One page. `committed` is the lowest unfinished offset."
          content:
            application/json:
              example:
                items:
                - cluster: "main"
                  partition: 0
                  node: "node-5f2a1c"
                  backlog: 12
                  committed: 988
                  end: 1000
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/tasks:
    parameters:
    - $ref: "#/components/parameters/Queue"
    post:
      tags:
      - "tasks"
      operationId: "submit"
      security:
      - bearer:
        - "tasks:submit:{queue}"
      summary: "Submit a task, or an array of them"
      description: "One invalid task refuses an array whole. A full queue is a 429."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
              - $ref: "#/components/schemas/Task"
              - type: "array"
                items:
                  $ref: "#/components/schemas/Task"
      responses:
        "202":
          description: "Kafka has them. One task gives `id`, and an array `ids`."
          content:
            application/json:
              schema:
                type: "object"
                properties:
                  id:
                    type: "string"
                  ids:
                    type: "array"
                    items:
                      type: "string"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/tasks/{id}:
    parameters:
    - $ref: "#/components/parameters/Queue"
    - $ref: "#/components/parameters/TaskId"
    get:
      tags:
      - "tasks"
      operationId: "getTask"
      security:
      - bearer:
        - "tasks:submit:{queue}"
      - bearer:
        - "tasks:work:{queue}"
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "A tracked task's status"
      responses:
        "200":
          $ref: "#/components/responses/TaskStatus"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "tasks"
      operationId: "cancelTask"
      security:
      - bearer:
        - "tasks:submit:{queue}"
      - bearer:
        - "queues:manage:{queue}"
      summary: "Cancel a tracked task"
      description: "It won't start, and its worker is told to stop if it is running. One that has ended otherwise is a 409."
      responses:
        "200":
          $ref: "#/components/responses/TaskStatus"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/dead:
    parameters:
    - $ref: "#/components/parameters/Queue"
    get:
      tags:
      - "tasks"
      operationId: "listDead"
      security:
      - bearer:
        - "queues:manage:{queue}"
      - bearer:
        - "ops:read"
      summary: "List dead letters, by id"
      parameters:
      - name: "name"
        in: "query"
        description: "Only tasks with this name."
        schema:
          type: "string"
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page, which may be short and still have a `next`."
          content:
            application/json:
              example:
                items:
                - id: "a1"
                  queue: "orders"
                  name: "charge"
                  key: null
                  payload:
                    order: 7
                  headers: {}
                  attempts: 10
                  error: "card declined"
                  submitted_at: "2026-01-31T09:30:00Z"
                  died_at: "2026-01-31T09:45:00Z"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/dead/redrive:
    parameters:
    - $ref: "#/components/parameters/Queue"
    post:
      tags:
      - "tasks"
      operationId: "redriveDead"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Submit dead letters again, from attempt 1"
      requestBody:
        $ref: "#/components/requestBodies/DeadLetters"
      responses:
        "200":
          $ref: "#/components/responses/Swept"
        default:
          $ref: "#/components/responses/Problem"
  /v1/queues/{queue}/dead/discard:
    parameters:
    - $ref: "#/components/parameters/Queue"
    post:
      tags:
      - "tasks"
      operationId: "discardDead"
      security:
      - bearer:
        - "queues:manage:{queue}"
      summary: "Delete dead letters"
      requestBody:
        $ref: "#/components/requestBodies/DeadLetters"
      responses:
        "200":
          $ref: "#/components/responses/Swept"
        default:
          $ref: "#/components/responses/Problem"
  /v1/routing:
    get:
      tags:
      - "tasks"
      operationId: "getRouting"
      security:
      - bearer:
        - "tasks:submit:*"
      - bearer:
        - "tasks:work:*"
      - bearer:
        - "queues:manage:*"
      - bearer:
        - "ops:read"
      summary: "The share of Celery tasks that is sent to Tiffin"
      responses:
        "200":
          $ref: "#/components/responses/Routing"
        default:
          $ref: "#/components/responses/Problem"
    put:
      tags:
      - "tasks"
      operationId: "putRouting"
      security:
      - bearer:
        - "queues:manage"
      summary: "Replace the routing rules"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Routing"
      responses:
        "200":
          $ref: "#/components/responses/Routing"
        default:
          $ref: "#/components/responses/Problem"
  /v1/schedules:
    get:
      tags:
      - "tasks"
      operationId: "listSchedules"
      security:
      - bearer:
        - "queues:manage:*"
      - bearer:
        - "ops:read"
      summary: "List schedules"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page."
          content:
            application/json:
              schema:
                type: "object"
                properties:
                  items:
                    type: "array"
                    items:
                      $ref: "#/components/schemas/Schedule"
                  next:
                    $ref: "#/components/schemas/Next"
        default:
          $ref: "#/components/responses/Problem"
  /v1/schedules/{schedule}:
    parameters:
    - name: "schedule"
      in: "path"
      required: true
      schema:
        $ref: "#/components/schemas/Name"
    put:
      tags:
      - "tasks"
      operationId: "putSchedule"
      security:
      - bearer:
        - "queues:manage:*"
      summary: "Create or replace a schedule"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Schedule"
      responses:
        "200":
          $ref: "#/components/responses/Schedule"
        default:
          $ref: "#/components/responses/Problem"
    get:
      tags:
      - "tasks"
      operationId: "getSchedule"
      security:
      - bearer:
        - "queues:manage:*"
      - bearer:
        - "ops:read"
      summary: "A schedule, and when it fires next"
      responses:
        "200":
          $ref: "#/components/responses/Schedule"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      tags:
      - "tasks"
      operationId: "deleteSchedule"
      security:
      - bearer:
        - "queues:manage:*"
      summary: "Delete a schedule"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  /v1/clusters:
    get:
      tags:
      - "operations"
      operationId: "listClusters"
      security:
      - bearer:
        - "ops:read"
      summary: "The Kafka clusters, and the tasks that each still holds"
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page. `dead_letters` are those still on their way to the store. A cluster that is down has no figures."
          content:
            application/json:
              example:
                items:
                - name: "main"
                  status: "up"
                  submitting: []
                  consuming:
                  - "orders"
                  backlog: 0
                  delayed: 0
                  dead_letters: 0
                  drained: true
        default:
          $ref: "#/components/responses/Problem"
  /v1/nodes:
    get:
      tags:
      - "operations"
      operationId: "listNodes"
      security:
      - bearer:
        - "ops:read"
      summary: "The nodes that are alive"
      description: "A node with a part that is down also has `faults`, which maps each such part to its cause."
      parameters:
      - $ref: "#/components/parameters/Cursor"
      - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: "One page."
          content:
            application/json:
              example:
                items:
                - id: "node-5f2a1c"
                  roles:
                  - "api"
                  - "worker"
                  version: "0.1.0"
                  status: "ready"
                  started_at: "2026-01-31T09:30:00Z"
        default:
          $ref: "#/components/responses/Problem"
components:
  securitySchemes:
    bearer:
      type: "http"
      scheme: "bearer"
      description: "A token from `auth.tokens`, or a JWT. Each operation lists the scopes of which one will do, and `admin` always\ndoes. `tasks:submit:{queue}` is `tasks:submit`, or that scope narrowed to the queue in the path.\n`metadata:read:*` is that scope narrowed to any name or to none, and the call then reaches only the caller's\nnames. `self` reaches the customer that is the JWT's subject, as far as each namespace's `self_access` allows.\nA node with no `auth` settings asks for no token.\n"
  parameters:
    Cursor:
      name: "cursor"
      in: "query"
      description: "The `next` of the page before."
      schema:
        type: "string"
    Limit:
      name: "limit"
      in: "query"
      schema:
        type: "integer"
        minimum: 1
        maximum: 1000
        default: 100
    Force:
      name: "force"
      in: "query"
      description: "Go ahead with a change that would otherwise be a 409."
      schema:
        type: "boolean"
        default: false
    CustomerId:
      name: "id"
      in: "path"
      required: true
      description: "Any text of up to 256 bytes, percent-encoded."
      schema:
        type: "string"
    DocumentNamespace:
      name: "namespace"
      in: "path"
      required: true
      schema:
        $ref: "#/components/schemas/Name"
    Consistent:
      name: "consistent"
      in: "query"
      description: "Read from the store, or fail."
      schema:
        type: "boolean"
        default: false
    IfMatch:
      name: "If-Match"
      in: "header"
      description: "The ETag that the document must have, or `*` for any document."
      schema:
        type: "string"
    IfNoneMatch:
      name: "If-None-Match"
      in: "header"
      description: "On a read, the ETag that the caller has. On a write, `*` means that there must be no document."
      schema:
        type: "string"
    IdempotencyKey:
      name: "Idempotency-Key"
      in: "header"
      description: "A repeat gets the first answer and changes nothing; another write under the same key is a 409. A key holds for\n24 hours or the document's last 1,000 keyed writes.\n"
      schema:
        type: "string"
        maxLength: 256
    ImportId:
      name: "id"
      in: "path"
      required: true
      schema:
        $ref: "#/components/schemas/Name"
    Queue:
      name: "queue"
      in: "path"
      required: true
      schema:
        $ref: "#/components/schemas/Name"
    TaskId:
      name: "id"
      in: "path"
      required: true
      schema:
        type: "string"
  responses:
    Problem:
      description: "400 malformed, 401 no valid token, 403 lacks the scope, 404 unknown, 409 conflict, 412 `If-Match` failed,\n413 past a size limit, 422 fails the schema.\n429 (full) and 503 (a dependency is down) carry `Retry-After`.\n"
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
    Written:
      description: "The write is in the store and on the change feed."
      headers:
        ETag:
          $ref: "#/components/headers/ETag"
      content:
        application/json:
          schema:
            type: "object"
            required:
            - "version"
            - "updated_at"
            properties:
              version:
                type: "integer"
              updated_at:
                $ref: "#/components/schemas/Time"
    ImportReport:
      description: "The report."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/ImportReport"
    ImportSettings:
      description: "The settings in force."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/ImportSettings"
    Routing:
      description: "The rules in force."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Routing"
    Queue:
      description: "The queue. GET adds `stats`; PUT and PATCH add the webhook's `secret`."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Queue"
    TaskStatus:
      description: "The status of the latest submit of this id."
      content:
        application/json:
          schema:
            type: "object"
            required:
            - "id"
            - "name"
            - "state"
            - "attempts"
            properties:
              id:
                type: "string"
              name:
                type: "string"
              state:
                enum:
                - "queued"
                - "scheduled"
                - "running"
                - "done"
                - "dead"
                - "cancelled"
                - "expired"
              attempts:
                type: "integer"
              run_at:
                $ref: "#/components/schemas/Time"
              result: {}
              error:
                type: "string"
    Swept:
      description: "How many were taken. With `more`, the call ran out of time after about 15 s; send it again with the reply's `before`."
      content:
        application/json:
          example:
            count: 3
            more: false
            before: "2026-01-31T09:30:00Z"
    Schedule:
      description: "The schedule."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Schedule"
  schemas:
    Name:
      type: "string"
      pattern: "^[a-z0-9][a-z0-9_.-]{0,63}$"
    Duration:
      type: "string"
      pattern: "^[0-9]+(ms|s|m|h|d)$"
      examples:
      - "10s"
    Time:
      type: "string"
      format: "date-time"
    Next:
      type:
      - "string"
      - "null"
      description: "The cursor of the next page, or null at the end."
    Problem:
      type: "object"
      description: "RFC 9457."
      required:
      - "title"
      - "status"
      - "detail"
      properties:
        title:
          type: "string"
        status:
          type: "integer"
        detail:
          type: "string"
          description: "Names the cause."
        errors:
          type: "array"
          items:
            type: "object"
            required:
            - "pointer"
            - "detail"
            properties:
              pointer:
                type: "string"
                description: "A JSON Pointer into the body."
              detail:
                type: "string"
        outcome:
          enum:
          - "not_stored"
          - "unknown"
          description: "What became of a submit or write."
    Readiness:
      type: "object"
      required:
      - "status"
      - "checks"
      properties:
        status:
          enum:
          - "starting"
          - "ready"
          - "degraded"
          - "draining"
        checks:
          type: "object"
          additionalProperties:
            type: "object"
            required:
            - "status"
            properties:
              status:
                enum:
                - "up"
                - "down"
              detail:
                type: "string"
    NamespaceDefinition:
      type: "object"
      required:
      - "owner"
      - "schema"
      properties:
        owner:
          type: "string"
          maxLength: 200
          description: "The team that answers for it."
        schema:
          type:
          - "object"
          - "boolean"
          description: "JSON Schema 2020-12, or draft 7 if its `$schema` says so. At most 256 KiB."
        ttl:
          $ref: "#/components/schemas/Duration"
          description: "How long a document lives after each write. A change holds for later writes only."
        self_access:
          enum:
          - "none"
          - "read"
          - "write"
          default: "none"
          description: "What a customer's own token may do with their document."
        on_change:
          type: "array"
          maxItems: 20
          description: "Tasks to submit for each change, keyed by the customer, with the payload\n`{customer_id, namespace, version, deleted}`.\n"
          items:
            type: "object"
            required:
            - "queue"
            - "name"
            properties:
              queue:
                $ref: "#/components/schemas/Name"
              name:
                type: "string"
                description: "The task's name."
    Namespace:
      allOf:
      - $ref: "#/components/schemas/NamespaceDefinition"
      - type: "object"
        required:
        - "name"
        - "version"
        - "state"
        - "self_access"
        - "on_change"
        properties:
          name:
            $ref: "#/components/schemas/Name"
          version:
            type: "integer"
            description: "Starts at 1, and rises with each change of schema."
          state:
            enum:
            - "active"
            - "deleting"
    Source:
      enum:
      - "cache"
      - "store"
      - "stale"
      - "fallback"
    CustomerMetadata:
      type: "object"
      required:
      - "customer_id"
      - "namespaces"
      properties:
        customer_id:
          type: "string"
        namespaces:
          type: "object"
          additionalProperties:
            type: "object"
            required:
            - "data"
            - "version"
            - "updated_at"
            properties:
              data: {}
              version:
                type: "integer"
              updated_at:
                $ref: "#/components/schemas/Time"
    FeedPlacement:
      type: "object"
      required:
      - "submit"
      - "consume"
      properties:
        submit:
          type: "object"
          description: "The weights by which customers are shared among clusters."
          additionalProperties:
            type: "integer"
            minimum: 0
        consume:
          type: "array"
          description: "The clusters that are read, which include all that have a weight."
          items:
            type: "string"
    ImportRow:
      anyOf:
      - title: "Enveloped"
        type: "object"
        description: "It has either `data` or `deleted`."
        required:
        - "customer_id"
        additionalProperties: false
        properties:
          customer_id:
            type:
            - "string"
            - "integer"
          namespace:
            $ref: "#/components/schemas/Name"
          data:
            description: "The whole document."
          deleted:
            type: "boolean"
          updated_at:
            $ref: "#/components/schemas/Time"
      - title: "Flat"
        type: "object"
        description: "Only with `id_column`."
      - title: "Rejected by the sender"
        type: "object"
        description: "Keeps the place of a row that the sender couldn't read, so that the report has it."
        required:
        - "rejected"
        additionalProperties: false
        properties:
          customer_id:
            type:
            - "string"
            - "null"
          rejected:
            type: "string"
            description: "The cause."
    ImportReport:
      type: "object"
      description: "`rows` is the sum of the six counts that follow it."
      required:
      - "id"
      - "state"
      - "rows"
      - "written"
      - "unchanged"
      - "stale"
      - "rejected"
      - "pending"
      - "skipped"
      - "began_at"
      properties:
        id:
          $ref: "#/components/schemas/Name"
        state:
          enum:
          - "open"
          - "running"
          - "done"
          - "cancelled"
          description: "A job is open until it is finished, though its rows are written meanwhile."
        rows:
          type: "integer"
        written:
          type: "integer"
        unchanged:
          type: "integer"
          description: "Equal to the stored document."
        stale:
          type: "integer"
          description: "Older than what is stored."
        rejected:
          type: "integer"
        pending:
          type: "integer"
        skipped:
          type: "integer"
          description: "Not reached before a cancel."
        first_missing_row:
          type: "integer"
          description: "Present while a finished job waits for a batch."
        began_at:
          $ref: "#/components/schemas/Time"
    ImportReject:
      type: "object"
      required:
      - "row"
      - "customer_id"
      - "detail"
      properties:
        row:
          type: "integer"
          minimum: 1
        customer_id:
          type:
          - "string"
          - "null"
        detail:
          type: "string"
    ImportSettings:
      type: "object"
      additionalProperties: false
      properties:
        rows_per_second:
          type:
          - "integer"
          - "null"
          description: "For all jobs and nodes together. Null is no limit."
          minimum: 1
          maximum: 10000000
          default: 2000
        paused:
          type: "boolean"
          default: false
    Routing:
      type: "object"
      required:
      - "rules"
      properties:
        rules:
          type: "array"
          maxItems: 2000
          description: "The first rule that matches a task's name decides. With no match, the task stays on the old broker."
          items:
            type: "object"
            required:
            - "match"
            - "percent"
            properties:
              match:
                type: "string"
                maxLength: 256
                description: "A task name, in which `*` stands for any text."
              percent:
                type: "number"
                minimum: 0
                maximum: 100
    QueueSettings:
      type: "object"
      properties:
        owner:
          type: "string"
          maxLength: 100
          description: "The team that answers for it. Its metrics carry this."
        partitions:
          type: "integer"
          minimum: 1
          maximum: 1000
          default: 8
        max_in_flight:
          type: "integer"
          minimum: 1
          maximum: 100000
          default: 1000
          description: "On each node."
        max_backlog:
          type: "integer"
          minimum: 1
          default: 10000000
        timeout:
          $ref: "#/components/schemas/Duration"
          default: "1m"
        max_attempts:
          type: "integer"
          minimum: 1
          default: 10
        backoff:
          type: "object"
          properties:
            min:
              $ref: "#/components/schemas/Duration"
              default: "1s"
            max:
              $ref: "#/components/schemas/Duration"
              default: "10m"
        rate_limit:
          type: "number"
          exclusiveMinimum: 0
          description: "Starts a second, for the whole fleet."
        paused:
          type: "boolean"
          default: false
        names:
          type: "object"
          maxProperties: 300
          additionalProperties:
            type: "object"
            properties:
              paused:
                type: "boolean"
              rate_limit:
                type: "number"
                exclusiveMinimum: 0
        track:
          type: "boolean"
          default: false
          description: "Keep each task's status and result."
        webhook:
          type: "object"
          required:
          - "url"
          properties:
            url:
              type: "string"
              format: "uri"
            concurrency:
              type: "integer"
              minimum: 1
              maximum: 1000
              default: 10
              description: "On each node."
            secret:
              type: "string"
              readOnly: true
        clusters:
          type: "object"
          required:
          - "submit"
          - "consume"
          properties:
            submit:
              type: "object"
              additionalProperties:
                type: "integer"
                minimum: 0
            consume:
              type: "array"
              items:
                type: "string"
    Queue:
      allOf:
      - $ref: "#/components/schemas/QueueSettings"
      - type: "object"
        properties:
          name:
            $ref: "#/components/schemas/Name"
          topic:
            type: "string"
            description: "Its Kafka topic and consumer group."
          stats:
            type: "object"
            description: "For the whole fleet. A figure is null while its source is down."
            properties:
              backlog:
                type:
                - "integer"
                - "null"
                description: "Unfinished tasks, running ones included and delayed ones not."
              in_flight:
                type:
                - "integer"
                - "null"
              oldest_age_ms:
                type:
                - "integer"
                - "null"
              dead:
                type:
                - "integer"
                - "null"
                maximum: 100000
              workers:
                type:
                - "integer"
                - "null"
              stalled:
                type:
                - "boolean"
                - "null"
              uncovered_names:
                type: "array"
                items:
                  type: "string"
                description: "Names whose tasks wait on a node with no worker for them."
              backlog_by_cluster:
                type: "object"
                additionalProperties:
                  type:
                  - "integer"
                  - "null"
    Task:
      type: "object"
      required:
      - "name"
      additionalProperties: false
      properties:
        name:
          type: "string"
        payload:
          description: "Any JSON value."
        payload_base64:
          type: "string"
          contentEncoding: "base64"
          description: "Bytes, in place of `payload`."
        id:
          type:
          - "string"
          - "integer"
          description: "It may come again. It does not de-duplicate."
        key:
          type:
          - "string"
          - "integer"
          description: "Tasks with one key run one at a time, in order."
        dedupe_key:
          type:
          - "string"
          - "integer"
          description: "Of the tasks with one such key, only the first runs."
        headers:
          type: "object"
          maxProperties: 66
          description: "Up to 64, besides `traceparent` and `tracestate`."
          additionalProperties:
            type: "string"
        delay:
          $ref: "#/components/schemas/Duration"
        run_at:
          $ref: "#/components/schemas/Time"
        expires_at:
          $ref: "#/components/schemas/Time"
        timeout:
          $ref: "#/components/schemas/Duration"
        max_attempts:
          type: "integer"
          minimum: 1
    Schedule:
      type: "object"
      required:
      - "cron"
      - "queue"
      - "task"
      properties:
        name:
          $ref: "#/components/schemas/Name"
          readOnly: true
        cron:
          type: "string"
          description: "Five fields, or six with seconds first."
          examples:
          - "30 2 * * *"
        timezone:
          type: "string"
          default: "UTC"
        queue:
          $ref: "#/components/schemas/Name"
        task:
          $ref: "#/components/schemas/Task"
          description: "With no `id`, `dedupe_key`, `run_at` or `expires_at`."
        next_at:
          $ref: "#/components/schemas/Time"
          readOnly: true
        last_at:
          $ref: "#/components/schemas/Time"
          readOnly: true
        error:
          type: "string"
          readOnly: true
          description: "Why a tick that is due hasn't fired."
  headers:
    ETag:
      description: "Opaque."
      schema:
        type: "string"
    Source:
      schema:
        $ref: "#/components/schemas/Source"
    Age:
      description: "For `stale` and `fallback`, the seconds since the answer was read from the store."
      schema:
        type: "integer"
  requestBodies:
    DeadLetters:
      required: true
      content:
        application/json:
          schema:
            type: "object"
            description: "Exactly one of `ids`, `name` and `all`."
            additionalProperties: false
            properties:
              ids:
                type: "array"
                items:
                  type: "string"
              name:
                type: "string"
              all:
                const: true
              before:
                type: "string"
                format: "date-time"
                description: "With `name` or `all`, takes only tasks submitted or last redriven before this. The default, and the latest, is now."
