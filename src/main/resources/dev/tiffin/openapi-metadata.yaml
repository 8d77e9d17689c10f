paths:
  /v1/customers/{id}/metadata:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
    get:
      tags: [metadata]
      operationId: readCustomer
      security: [{bearer: ["metadata:read:*"]}, {bearer: ["self"]}]
      summary: Read all or some of a customer's documents
      parameters:
        - name: namespaces
          in: query
          description: Names separated by commas. One that doesn't exist is left out of the reply.
          schema: {type: string}
        - $ref: "#/components/parameters/Consistent"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The documents. An unknown customer has none.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Tiffin-Source: {$ref: "#/components/headers/Source"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CustomerMetadata"}
        "304": {$ref: "#/components/responses/Unchanged"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}/metadata/{namespace}:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
      - $ref: "#/components/parameters/DocumentNamespace"
    get:
      tags: [metadata]
      operationId: readDocument
      security: [{bearer: ["metadata:read:{namespace}"]}, {bearer: ["self"]}]
      summary: Read one document
      parameters:
        - $ref: "#/components/parameters/Consistent"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The document itself.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Tiffin-Source: {$ref: "#/components/headers/Source"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {description: Any JSON value.}
        "304": {$ref: "#/components/responses/Unchanged"}
        "404":
          description: There is no such document or namespace. `Tiffin-Source` says where that was read.
          headers:
            Tiffin-Source: {schema: {$ref: "#/components/schemas/Source"}}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [metadata]
      operationId: putDocument
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Create or replace a document
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {description: Any JSON value that the namespace's schema allows.}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/InvalidDocument"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      tags: [metadata]
      operationId: patchDocument
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Apply a JSON Merge Patch or a JSON Patch, creating the document if it is absent
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {description: RFC 7396. A null removes its field.}
          application/json:
            schema: {description: The same.}
          application/json-patch+json:
            schema:
              type: array
              description: RFC 6902. All operations apply or none does. A failed `test` is a 409, and an absent document counts as `{}`.
              maxItems: 1000
              items: {$ref: "#/components/schemas/PatchOperation"}
            example: [{op: test, path: /diet, value: any}, {op: replace, path: /diet, value: vegan}]
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/InvalidDocument"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [metadata]
      operationId: deleteDocument
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Delete a document
      description: It succeeds for an absent document too, and leaves a tombstone that older import rows lose to.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}/metadata/{namespace}/increment:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
      - $ref: "#/components/parameters/DocumentNamespace"
    post:
      tags: [metadata]
      operationId: incrementDocument
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Add to numbers in a document, atomically and exactly
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: JSON Pointers and amounts. What is absent starts at 0.
              minProperties: 1
              additionalProperties: {type: number}
            example: {/orders: 1, /spent: 19.9}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/InvalidDocument"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}/metadata/{namespace}/add:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
      - $ref: "#/components/parameters/DocumentNamespace"
    post:
      tags: [metadata]
      operationId: addToLists
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Append to lists in a document the values that they lack, atomically
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ListValues"}
            example: {/tags: [a, b]}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/InvalidDocument"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}/metadata/{namespace}/remove:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
      - $ref: "#/components/parameters/DocumentNamespace"
    post:
      tags: [metadata]
      operationId: removeFromLists
      security: [{bearer: ["metadata:write:{namespace}"]}, {bearer: ["self"]}]
      summary: Remove values from lists in a document, atomically
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ListValues"}
            example: {/tags: [a, b]}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/InvalidDocument"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}/metadata/{namespace}/history:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
      - $ref: "#/components/parameters/DocumentNamespace"
    get:
      tags: [metadata]
      operationId: readHistory
      security: [{bearer: ["metadata:read:{namespace}"]}]
      summary: List a document's versions, newest first
      description: |
        The present version, and then the replaced ones that are still kept. The list is empty if there has been no
        document, if it has expired, or if the customer was erased. A page has at most 1 MiB of documents.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page, read from the store.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/HistoryEntry"}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/customers/{id}:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
    delete:
      tags: [metadata]
      operationId: eraseCustomer
      security: [{bearer: ["metadata:write"]}]
      summary: Erase a customer from every namespace
      description: It takes a little over a second, and needs the store, Kafka and the fallback copy. Send it again until it succeeds.
      responses:
        "200":
          description: The customer's documents are gone from the store and the fallback copy, and no node serves them.
          content:
            application/json:
              schema:
                type: object
                required: [customer_id, erased]
                properties:
                  customer_id: {type: string}
                  erased: {const: true}
              example: {customer_id: "42", erased: true}
        default: {$ref: "#/components/responses/Problem"}
  /v1/metadata/lookup:
    post:
      tags: [metadata]
      operationId: lookUpCustomers
      security: [{bearer: ["metadata:read:*"]}, {bearer: ["self"]}]
      summary: Read many customers
      parameters:
        - $ref: "#/components/parameters/Consistent"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_ids]
              additionalProperties: false
              properties:
                customer_ids:
                  type: array
                  description: Up to 500 by default.
                  items: {type: [string, integer]}
                namespaces:
                  type: array
                  items: {$ref: "#/components/schemas/Name"}
      responses:
        "200":
          description: One item for each id, in order. If any customer can't be read, the lookup fails.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      allOf: [{$ref: "#/components/schemas/CustomerMetadata"}]
                      type: object
                      required: [source]
                      properties:
                        source: {$ref: "#/components/schemas/Source"}
                        age: {type: integer, description: "Seconds, for `stale` and `fallback`."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/namespaces/{namespace}/documents:
    parameters:
      - $ref: "#/components/parameters/DocumentNamespace"
    get:
      tags: [metadata]
      operationId: listDocuments
      security: [{bearer: ["metadata:list:{namespace}"]}]
      summary: List a namespace's documents
      description: It scans the store at a limited pace. A page may be short or empty, and only a null `next` ends the list.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: Documents in no promised order, without the deleted, erased and expired ones.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [customer_id, data, version, updated_at]
                      properties:
                        customer_id: {type: string}
                        data: {description: "The document, which is any JSON value."}
                        version: {type: integer}
                        updated_at: {$ref: "#/components/schemas/Time"}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/settings/changes:
    get:
      tags: [metadata]
      operationId: getChangeFeed
      security: [{bearer: ["ops:read"]}]
      summary: Show the Kafka clusters of the change feed
      responses:
        "200":
          description: The placement, with what is left to read.
          headers: {ETag: {$ref: "#/components/headers/SettingETag"}}
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/FeedPlacement"}]
                type: object
                required: [backlog]
                properties:
                  backlog:
                    type: object
                    description: By cluster and subscription, with the records of `intents` that are still to be read or settled. It is null for a cluster that doesn't answer.
                    additionalProperties: {type: [object, "null"], additionalProperties: {type: integer}}
              example: {submit: {main: 1}, consume: [main], backlog: {main: {fallback: 0}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [metadata]
      operationId: moveChangeFeed
      security: [{bearer: ["admin"]}]
      summary: Move the change feed between Kafka clusters
      description: Dropping a cluster from `consume` is a 409 while it has a weight or a backlog.
      parameters:
        - $ref: "#/components/parameters/Force"
        - $ref: "#/components/parameters/SettingIfMatch"
        - $ref: "#/components/parameters/SettingIfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/FeedPlacement"}]
              type: object
              properties:
                backlog: {$ref: "#/components/schemas/Ignored"}
      responses:
        "200":
          description: The new placement, which every node has within 2 s.
          headers: {ETag: {$ref: "#/components/headers/SettingETag"}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FeedPlacement"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        default: {$ref: "#/components/responses/Problem"}

components:
  parameters:
    CustomerId:
      name: id
      in: path
      required: true
      description: Any text of up to 256 bytes, percent-encoded.
      schema: {type: string}
    DocumentNamespace:
      name: namespace
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Name"}
    Consistent:
      name: consistent
      in: query
      description: Read from the store, or fail.
      schema: {type: boolean, default: false}
    IfMatch:
      name: If-Match
      in: header
      description: The ETag that the document must have, or `*` for any document.
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: On a read, the ETag that the caller has. On a write, `*` means that there must be no document.
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: |
        A repeat gets the first answer and changes nothing; another write under the same key is a 409. A key holds for
        24 hours.
      schema: {type: string, maxLength: 256}
  headers:
    ETag:
      required: true
      description: Opaque.
      schema: {type: string}
    Source:
      required: true
      schema: {$ref: "#/components/schemas/Source"}
    Age:
      description: For `stale` and `fallback`, the seconds since the answer was read from the store.
      schema: {type: integer}
  responses:
    Unchanged:
      description: The caller has this reply.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
        Tiffin-Source: {$ref: "#/components/headers/Source"}
        Age: {$ref: "#/components/headers/Age"}
    InvalidDocument:
      description: The document would fail the namespace's schema, or the change can't be applied to it. `errors` says where.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Written:
      description: The write is in the store and on the change feed.
      headers:
        ETag: {description: The document's new ETag. A DELETE gives none., schema: {type: string}}
      content:
        application/json:
          schema:
            type: object
            required: [version, updated_at]
            properties:
              version: {type: integer}
              updated_at: {$ref: "#/components/schemas/Time"}
  schemas:
    Source:
      enum: [cache, store, stale, fallback]
    ListValues:
      type: object
      description: JSON Pointers, and the values for the list at each. An absent list is empty.
      minProperties: 1
      additionalProperties: {type: array, items: {description: Any JSON value.}}
    PatchOperation:
      type: object
      required: [op, path]
      properties:
        op: {enum: [add, remove, replace, move, copy, test]}
        path: {type: string, description: A JSON Pointer.}
        from: {type: string, description: "A JSON Pointer, for `move` and `copy`."}
        value: {description: "Any JSON value, for `add`, `replace` and `test`."}
    CustomerMetadata:
      type: object
      required: [customer_id, namespaces]
      properties:
        customer_id: {type: string}
        namespaces:
          type: object
          additionalProperties:
            type: object
            required: [data, version, updated_at]
            properties:
              data: {description: "The document, which is any JSON value."}
              version: {type: integer}
              updated_at: {$ref: "#/components/schemas/Time"}
    HistoryEntry:
      type: object
      description: One version of a document. It has either `data` or `deleted`.
      required: [version, updated_at, by]
      properties:
        version: {type: integer}
        updated_at: {$ref: "#/components/schemas/Time"}
        by:
          type: [string, "null"]
          description: The name of the token, or the subject of the JWT, that wrote it. It is null if an older release did.
        job: {type: string, description: "The import that wrote it, or whose undo did."}
        undo: {const: true, description: The undo of that import wrote it.}
        data: {description: "The document, which is any JSON value."}
        deleted: {const: true}
    FeedPlacement:
      type: object
      required: [submit, consume]
      properties:
        submit:
          type: object
          description: The weights by which customers are shared among clusters.
          additionalProperties: {type: integer, minimum: 0}
        consume:
          type: array
          description: The clusters that are read, which include all that have a weight.
          items: {type: string}
