package dev.tiffin.metadata.namespaces.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import dev.tiffin.api.TiffinException.FieldError;
import dev.tiffin.wire.Problems;
import java.util.List;

/** A valid JSON Schema, ready to check documents. Safe on any thread. */
public final class CompiledSchema {
    /** Only a base for relative ids. Nothing is ever fetched. */
    private static final SchemaLocation BASE = SchemaLocation.of("https://namespace.invalid/schema");

    private final Draft draft;
    private final References references = new References();
    private final Schema schema;

    private CompiledSchema(JsonNode source) {
        draft = Draft.declaredBy(source)
                .orElseThrow(() -> Refusals.invalidSchema(
                        "/$schema",
                        "must be " + Draft.V2020.dialect().getId() + " or "
                                + Draft.V7.dialect().getId()));
        Outline outline = new Outline(source);
        requireValid(source, "");
        schema = draft.registry(references.keywords(draft)).getSchema(BASE, source);
        // The meta-schema doesn't look under a keyword that it doesn't know, but a reference may lead there.
        references.resolve(outline, target -> {
            if (outline.holds(target)) {
                requireValid(target, outline.pointer(target));
            }
        });
    }

    /** Fails with a 400 that points at what is wrong. It may take a while, so it is not for an event loop. */
    public static CompiledSchema of(JsonNode source, Budget budget) {
        try {
            return budget.cover(() -> new CompiledSchema(source));
        } catch (Budget.Spent e) {
            throw Refusals.invalidSchema("", "is too intricate to compile; use fewer or shorter chains of references");
        } catch (SchemaException | IllegalArgumentException e) {
            throw Refusals.invalidSchema("", "can't be compiled: " + Problems.describe(e));
        }
    }

    private void requireValid(JsonNode part, String pointer) {
        List<FieldError> faults = Evaluation.faults(draft.metaSchema(), part);
        if (!faults.isEmpty()) {
            throw Refusals.invalidSchema(faults.stream()
                    .map(fault -> new FieldError(pointer + fault.pointer(), fault.detail()))
                    .toList());
        }
    }

    /** The document's first faults, or none if it passes. Throws {@link Budget.Spent} if there is no verdict. */
    public List<FieldError> check(JsonNode document, Budget budget) {
        return budget.cover(() -> Evaluation.faults(schema, document));
    }
}
