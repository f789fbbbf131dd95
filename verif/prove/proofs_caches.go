package prove

const pauseNotCovered = "That translation is idle in a pause, that what was looked up before it is discarded, " +
	"and the decoding of registers and descriptors into commands."

const holdNotCovered = "That lookups are held meanwhile, that no walk in flight fills what was covered, " +
	"and the decoding of registers and descriptors into commands."

var contextCache = Proof{
	Name:       "context_cache",
	Claim:      "No entry of the context cache survives an invalidation that covers it.",
	NotCovered: pauseNotCovered + " The invalidation that follows fault 0x03, which aa_context_forget gives.",
	depth:      20,
	bugs: []bug{{
		"function_mask_ignored", "A device-selective invalidation ignores its function mask.", "no_stale_context",
		"aa_invalidate", "`AA_FUNCTION_MASK(command_i[`AA_INVAL_FM])", "16'd0",
	}},
}

var iotlb = Proof{
	Name:       "iotlb",
	Claim:      "No 4K, 2M or 1G entry of the IOTLB is given to another domain, or survives an invalidation that covers it.",
	NotCovered: holdNotCovered,
	depth:      28,
	bugs: []bug{{
		"last_set_skipped", "A sweep of several sets ends one early.", "no_stale_translation",
		"aa_set_cache", "&(cursor_q | ~set_mask)", "&(cursor_q | ~set_mask | set_mask >> 1)",
	}, {
		"large_page_needs_exact_match", "A large page is dropped only by the 4K page that filled it.", "no_stale_translation",
		"aa_large_cache", "& above & ~new_mask_q", "& ~new_mask_q",
	}, {
		"large_pages_overlap", "A 1G page is cached although a 2M page within it is.", "large_entries_apart",
		"aa_large_cache", "inside_page(fill_leaf_i[`AA_LEAF_SIZE] == `AA_SIZE_1G)", "inside_page(1'b0)",
	}},
}

const walkNotCovered = "The walk itself, and the decoding of registers and descriptors into commands."

var walkCache = Proof{
	Name:       "walk_cache",
	Claim:      "No table of legacy mode or a second stage survives an invalidation without IH that covers a page in it, in the cache or in a walk.",
	NotCovered: walkNotCovered,
	depth:      36,
	bugs: []bug{{
		"dependent_cache_missed", "A page-selective invalidation does not reach the walker, whatever its IH.", "no_stale_table",
		"aa_invalidate", "command_i[`AA_INVAL_LEAVES_ONLY] && ", "",
	}, {
		"old_walk_keeps_table", "A walk that is older than an invalidation caches its table.", "no_stale_table",
		"aa_walk_cache", " && !spoiled[asked_q[`AA_STEP_SLOT]]", "",
	}},
}

var walkSlots = Proof{
	Name:       "walk_slots",
	Claim:      "No leaf that an invalidation covers survives it in a walk, to be cached or shared.",
	NotCovered: walkNotCovered + " That the IOTLB takes no fill while it invalidates, and that the marker waits for the requests which had joined.",
	depth:      24,
	bugs: []bug{{
		"old_walk_fills", "A walk that is older than an invalidation of its page fills the IOTLB.", "no_stale_fill",
		"aa_walk_slots", " && !covered[done_slot_i]", "",
	}, {
		"old_walk_joined", "Such a walk can be joined.", "no_stale_join",
		"aa_walk_slots", "closed = marking_i || ", "closed = ",
	}, {
		"global_pass_spares_iotlb", "A global invalidation empties the IOTLB only before it has dropped the first stage's tables.", "no_stale_fill",
		"aa_invalidate", "marking_o && !walker_valid_o;", "marking_o && !walker_valid_o && !(first && any_domain_q);",
	}},
}

var pasidCache = Proof{
	Name:       "pasid_cache",
	Claim:      "No cached PASID entry is given to another requester or PASID, or survives an invalidation that covers it.",
	NotCovered: pauseNotCovered + " How aa_context_query joins a requester and its prefix.",
	depth:      22,
	bugs: []bug{{
		"pasids_survive_their_device", "A device-selective invalidation spares the entries of requests with a PASID.", "no_stale_context",
		"aa_invalidate", "{{ABOVE_SID{1'b1}}, sid_mask_q}", "{{ABOVE_SID{&sid_mask_q}}, sid_mask_q}",
	}},
}

var pasidIOTLB = Proof{
	Name:       "pasid_iotlb",
	Claim:      "In scalable mode, no cached translation is given to another domain, stage or PASID, or survives an invalidation that covers it.",
	NotCovered: holdNotCovered + " That a walk fills the IOTLB under the key that it started with. The invalidation that aa_leaf_forget gives.",
	depth:      44,
	bugs: []bug{{
		"pasid_left_out", "A key lacks its PASID.", "no_foreign_translation",
		"aa_key", "device_i[`AA_DEVICE_FIRST] ? device_i[`AA_DEVICE_PASID] : 0", "0",
	}, {
		"large_page_for_any_domain", "A large page is given to any domain.", "no_foreign_translation",
		"aa_large_cache", "domain_q == sought_domain_q && ", "",
	}, {
		"nested_pages_spared", "A page-selective invalidation of the second stage spares nested translations.", "no_stale_translation",
		"aa_invalidate", "of_pages && !first_only", "of_pages && !first_only && !ranged",
	}},
}

var pasidWalkCache = Proof{
	Name:       "pasid_walk_cache",
	Claim:      "No cached table of a first stage is given to another domain or PASID, or survives an invalidation that covers it, in the cache or in a walk.",
	NotCovered: walkNotCovered + " That aa_misses knows when a first stage has been walked.",
	depth:      44,
	bugs: []bug{{
		"one_pasid_only", "An invalidation of a domain reaches the tables of only one of its PASIDs.", "no_stale_table",
		"aa_invalidate", "(any_domain_q || (first && !by_pasid_q))", "any_domain_q",
	}},
}
