paths:
  /v1/batches:
    get:
      tags: [tasks]
      operationId: listBatches
      security: [{bearer: ["tasks:submit:*"]}, {bearer: ["tasks:work:*"]}, {bearer: ["queues:manage:*"]}, {bearer: ["ops:read"]}]
      summary: List the batches that the caller may read
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/BatchState"}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page, by id. It may be short or empty and still have a `next`.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Batch"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/batches/{id}:
    parameters:
      - $ref: "#/components/parameters/BatchId"
    put:
      tags: [tasks]
      operationId: openBatch
      security: [{bearer: ["tasks:submit:*"]}]
      summary: Open a batch
      description: |
        Tasks join it through their `batch` field. Every call on a batch needs its scope for the callback's queue. The
        same request again changes nothing; another callback or `timeout` is a 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [then]
              additionalProperties: false
              properties:
                then:
                  description: The callback. It can't have `batch`, `dedupe_key`, `dedupe_until` or `debounce`.
                  allOf: [{$ref: "#/components/schemas/NextTask"}]
                  required: [queue]
                timeout:
                  $ref: "#/components/schemas/Duration"
                  description: The batch is abandoned unless it is done within this, from 1s to 365d. By default 30d.
            example: {then: {queue: mail, name: report}}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [tasks]
      operationId: getBatch
      security: [{bearer: ["tasks:submit:*"]}, {bearer: ["tasks:work:*"]}, {bearer: ["queues:manage:*"]}, {bearer: ["ops:read"]}]
      summary: A batch's state and counts
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [tasks]
      operationId: abandonBatch
      security: [{bearer: ["tasks:submit:*"]}, {bearer: ["queues:manage:*"]}]
      summary: Abandon a batch
      description: It will have no callback, though its members still run. A batch that is done is a 409.
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/batches/{id}/close:
    parameters:
      - $ref: "#/components/parameters/BatchId"
    post:
      tags: [tasks]
      operationId: closeBatch
      security: [{bearer: ["tasks:submit:*"]}]
      summary: Say how many members a batch has
      description: |
        The batch is done when that many different members have ended. It is a 409 if more have ended already, if the
        batch was closed with another number, or if it was abandoned.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tasks]
              additionalProperties: false
              properties:
                tasks: {type: integer, minimum: 0, maximum: 5000000}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "409": {$ref: "#/components/responses/Conflict"}
        default: {$ref: "#/components/responses/Problem"}

components:
  parameters:
    BatchId: {name: id, in: path, required: true, schema: {type: string, minLength: 1}}
  responses:
    Batch:
      description: The batch. Its counts are up to about a second old.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Batch"}
  schemas:
    BatchState: {enum: [open, closed, done, abandoned]}
    Batch:
      type: object
      required: [id, state, tasks, done, dead, cancelled, expired, then, created_at, updated_at, times_out_at, reason]
      properties:
        id: {type: string}
        state: {$ref: "#/components/schemas/BatchState"}
        tasks: {type: [integer, "null"], description: The number that it was closed with.}
        done: {type: integer}
        dead: {type: integer}
        cancelled: {type: integer}
        expired: {type: integer}
        then:
          type: object
          description: The callback.
          required: [queue, name, id]
          properties:
            queue: {type: string}
            name: {type: string}
            id: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        updated_at: {$ref: "#/components/schemas/Time"}
        times_out_at: {$ref: "#/components/schemas/Time"}
        reason: {type: [string, "null"], description: Why it was abandoned.}
