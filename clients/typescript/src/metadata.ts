import type { LosslessNumber } from "lossless-json";
import type { CallSender } from "./calls/sender.js";
import { stringifyJson } from "./json.js";
import { refuseUnknown } from "./options.js";

export type UntypedNamespaces = Record<string, unknown>;
type NamespaceName<Namespaces> = keyof Namespaces & string;

export interface Written {
  readonly version: number;
  readonly updatedAt: Date;
}

export interface Document<Data = unknown> extends Written {
  readonly data: Data;
}

interface Authored extends Written {
  /** A token's name or a JWT's subject. It is null if an older release wrote the version. */
  readonly by: string | null;
  /** The import that wrote it, or whose undo did. */
  readonly job?: string;
}

/** One version of a document. */
export type HistoryEntry<Data = unknown> = Authored &
  ({ readonly deleted: false; readonly data: Data } | { readonly deleted: true });

export interface CustomerMetadata<Namespaces = UntypedNamespaces> {
  readonly customerId: string;
  /** It is empty for an unknown customer. */
  readonly namespaces: { readonly [Name in keyof Namespaces]?: Document<Namespaces[Name]> };
  readonly source: "cache" | "store" | "stale" | "fallback";
  /** For `stale` and `fallback`, how many seconds old the answer may be. */
  readonly age?: number;
}

export interface ReadOptions<Name extends string = string> {
  /** All of them by default. */
  readonly namespaces?: readonly Name[] | undefined;
  /** Read from the store, or else fail. */
  readonly consistent?: boolean | undefined;
}

export interface WriteOptions {
  /** Fails the write with 412 unless the document is at this version. 0 means that there is no document. */
  readonly ifVersion?: number | undefined;
  /** Fails the write with 412 if there is no document. */
  readonly ifExists?: boolean | undefined;
  /** Applies the write once, however often it is sent. It also lets the client repeat the write. */
  readonly idempotencyKey?: string | undefined;
}

/** A JSON Merge Patch, in which `null` removes a field. */
export type MergePatch<Data> = Data extends readonly unknown[] | LosslessNumber
  ? Data
  : Data extends object
    ? { readonly [Field in keyof Data]?: MergePatch<Data[Field]> | null }
    : Data;

/** JSON Pointers, and the amount to add at each. */
export type Increments = Readonly<Record<`/${string}`, number | bigint | LosslessNumber>>;

type JsonPointer = "" | `/${string}`;

/** JSON Pointers, and the values to add to or remove from the list at each. */
export type ListValues = { readonly [Pointer in JsonPointer]?: readonly unknown[] };

/** One operation of a JSON Patch (RFC 6902). */
export type PatchOperation =
  | { readonly op: "add" | "replace" | "test"; readonly path: JsonPointer; readonly value: unknown }
  | { readonly op: "move" | "copy"; readonly path: JsonPointer; readonly from: JsonPointer }
  | { readonly op: "remove"; readonly path: JsonPointer };

interface WrittenJson {
  readonly version: number;
  readonly updated_at: string;
}

interface HistoryEntryJson extends WrittenJson, Pick<Authored, "by" | "job"> {
  readonly data?: unknown;
}

interface CustomerJson extends Pick<CustomerMetadata, "source" | "age"> {
  readonly customer_id: string;
  readonly namespaces: Record<string, WrittenJson & { readonly data: unknown }>;
}

/** Customers' documents. Calls have no order, so await one write before you make another that must follow it. */
export class Metadata<Namespaces = UntypedNamespaces> {
  readonly #calls: CallSender;

  /** @internal */
  constructor(calls: CallSender) {
    this.#calls = calls;
  }

  async read<Name extends NamespaceName<Namespaces>>(
    customerId: string,
    options: ReadOptions<Name> = {},
  ): Promise<CustomerMetadata<Pick<Namespaces, Name>>> {
    return toCustomer(await this.#read<CustomerJson>("tiffin.metadata.read", { customer_id: customerId }, options));
  }

  /** Reads up to 500 customers, and resolves with them in the order of their ids. */
  async lookup<Name extends NamespaceName<Namespaces>>(
    customerIds: readonly string[],
    options: ReadOptions<Name> = {},
  ): Promise<CustomerMetadata<Pick<Namespaces, Name>>[]> {
    const body = { customer_ids: customerIds };
    const { items } = await this.#read<{ items: CustomerJson[] }>("tiffin.metadata.lookup", body, options);
    return items.map(toCustomer<Pick<Namespaces, Name>>);
  }

  /** The present version and those that are kept, newest first. It asks for each page as needed. */
  async *history<Name extends NamespaceName<Namespaces>>(
    customerId: string,
    namespace: Name,
  ): AsyncGenerator<HistoryEntry<Namespaces[Name]>, void> {
    let cursor: string | undefined;
    do {
      const page = await this.#calls.read<{ items: HistoryEntryJson[]; next: string | null }>(() => ({
        address: "tiffin.metadata.history",
        json: JSON.stringify({ customer_id: customerId, namespace, cursor }),
      }));
      yield* page.items.map(toHistoryEntry<Namespaces[Name]>);
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
  }

  put<Name extends NamespaceName<Namespaces>>(
    customerId: string,
    namespace: Name,
    data: Namespaces[Name],
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("put", customerId, namespace, data, options);
  }

  /** Creates the document if there is none. */
  patch<Name extends NamespaceName<Namespaces>>(
    customerId: string,
    namespace: Name,
    patch: MergePatch<Namespaces[Name]>,
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("patch", customerId, namespace, patch, options);
  }

  /** Applies all the operations, or none. A failed `test` rejects with 409. */
  jsonPatch(
    customerId: string,
    namespace: NamespaceName<Namespaces>,
    operations: readonly PatchOperation[],
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("json_patch", customerId, namespace, operations, options);
  }

  /** Adds the amounts as exact decimals. A missing field starts at 0. */
  increment(
    customerId: string,
    namespace: NamespaceName<Namespaces>,
    amounts: Increments,
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("increment", customerId, namespace, amounts, options);
  }

  /** Appends to each list the values that it lacks. An absent list is empty. */
  add(
    customerId: string,
    namespace: NamespaceName<Namespaces>,
    values: ListValues,
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("add", customerId, namespace, values, options);
  }

  /** Removes the values from each list. An absent list is empty. */
  remove(
    customerId: string,
    namespace: NamespaceName<Namespaces>,
    values: ListValues,
    options?: WriteOptions,
  ): Promise<Written> {
    return this.#write("remove", customerId, namespace, values, options);
  }

  /** Succeeds even if there is no document. */
  delete(customerId: string, namespace: NamespaceName<Namespaces>, options?: WriteOptions): Promise<Written> {
    return this.#write("delete", customerId, namespace, undefined, options);
  }

  /** Once this resolves, no node serves any of the customer's documents, even in an outage. */
  async erase(customerId: string): Promise<void> {
    await this.#calls.write(() => ({
      address: "tiffin.metadata.erase",
      json: JSON.stringify({ customer_id: customerId }),
      writes: true,
      repeatable: true,
    }));
  }

  #read<Reply>(address: string, customers: object, { namespaces, consistent, ...rest }: ReadOptions): Promise<Reply> {
    return this.#calls.read(() => {
      refuseUnknown(rest);
      return { address, json: JSON.stringify({ ...customers, namespaces, consistent }) };
    });
  }

  async #write(
    op: string,
    customerId: string,
    namespace: string,
    data: unknown,
    { ifVersion, ifExists, idempotencyKey, ...rest }: WriteOptions = {},
  ): Promise<Written> {
    const reply = await this.#calls.write<WrittenJson>(() => {
      refuseUnknown(rest);
      if (ifExists && ifVersion !== undefined) {
        throw new TypeError("give ifVersion or ifExists, not both");
      }
      const if_match = ifExists ? "*" : ifVersion;
      return {
        address: "tiffin.metadata.write",
        json: stringifyJson({
          customer_id: customerId,
          namespace,
          op,
          data,
          if_match,
          idempotency_key: idempotencyKey,
        }),
        writes: true,
        repeatable: idempotencyKey != null,
      };
    });
    return toWritten(reply);
  }
}

function toWritten({ version, updated_at }: WrittenJson): Written {
  return { version, updatedAt: new Date(updated_at) };
}

function toHistoryEntry<Data>(json: HistoryEntryJson): HistoryEntry<Data> {
  const authored = { ...toWritten(json), by: json.by, ...(json.job !== undefined && { job: json.job }) };
  return "data" in json ? { ...authored, deleted: false, data: json.data as Data } : { ...authored, deleted: true };
}

function toCustomer<Namespaces>({ customer_id, namespaces, source, age }: CustomerJson): CustomerMetadata<Namespaces> {
  const documents = Object.entries(namespaces).map(([name, json]) => [name, { data: json.data, ...toWritten(json) }]);
  return {
    customerId: customer_id,
    namespaces: Object.fromEntries(documents),
    source,
    ...(age !== undefined && { age }),
  };
}
