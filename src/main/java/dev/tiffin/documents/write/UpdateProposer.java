package dev.tiffin.documents.write;

import dev.tiffin.documents.model.DocumentChange;
import dev.tiffin.documents.model.DocumentKey;
import dev.tiffin.documents.model.DocumentState;
import dev.tiffin.documents.model.KeptVersion;
import io.vertx.core.Future;
import java.util.List;

/** What direct writes or import rows want done to one document. {@link DocumentCommitter} calls it, one method at a time. */
interface UpdateProposer {
    /**
     * The outcome for one reading of the item.
     *
     * @param next equals the stored state if there is nothing to store
     * @param changes what the feed must have before anything is acknowledged
     * @param replaced what history must have
     */
    record Proposal(DocumentState next, List<DocumentChange> changes, List<KeptVersion> replaced) {}

    DocumentKey documentKey();

    /** Whether {@link #propose} must be shown the customer's erasure, which this state can't know of. */
    default boolean needsErasure(DocumentState stored) {
        return false;
    }

    /** Called again, with a newer state, whenever the last proposal was not stored. */
    Future<Proposal> propose(DocumentState stored);

    /** Asked just before the proposal goes to the store. After false, it is not stored and is made again. */
    default boolean beforeStore() {
        return true;
    }

    /** The last proposal is surely not in the store. */
    default void notStored() {}
}
