// Both ends of the producers' mailbox. The protocol is in fault.h.
#include "fault.h"

// With every slot taken the fault is not logged, but its caller and the report still show failure.
static void mail_fault(Faults *faults, weft_result code, const char *call, const char *type,
                       const char *why) {
    uint64_t key = weft_failure_key(code, call, type);
    for (Fault *fault = faults->mailbox; fault != faults->mailbox + FAULT_SLOTS; fault++) {
        uint64_t seen = load_relaxed(&fault->key); // Only a guess for the swap.
        // Pairs with the release in weft_faults_report: the last fault here has been read.
        if (seen == 0 && cas_acquire(&fault->key, &seen, key)) {
            size_t length = smaller_of(strlen(type), WEFT_MAX_NAME_BYTES);
            memcpy(fault->type, type, length);
            fault->type[length] = '\0';
            fault->code = code;
            fault->call = call;
            fault->why = why;
            store_release(&fault->ready, true); // Pairs with the acquire in weft_faults_report.
            return;
        }
        if (seen == key) return;
    }
}

static void announce_fault(Faults *faults) {
    // Pairs with the acquire in weft_faults_report. A swap, so that every producer's is acquired.
    swap_release(&faults->any, true);
}

void weft_fault_explain(Faults *faults, weft_result code, const char *call, const weft_type *type,
                        const char *why) {
    mail_fault(faults, code, call, weft_type_name(type), why);
    announce_fault(faults);
}

void weft_fault_note(Faults *faults, const Types *types, weft_result code, const char *call,
                     const weft_type *type) {
    if (code == WEFT_FULL && type_find(types, type))
        add_relaxed(&faults->dropped[type->id_], 1); // Published by the announcement.
    else
        mail_fault(faults, code, call, weft_type_name(type), NULL);
    announce_fault(faults);
}

static void report_drops(Faults *faults, const Type *type, Counts *counts, const char *advice) {
    _Atomic(uint64_t) *dropped = &faults->dropped[type->desc.id_];
    if (load_relaxed(dropped) == 0) return; // Ordered by `any`.
    uint64_t count = swap_relaxed(dropped, 0);
    COUNT_EVENTS(counts, type, dropped, count);
    weft_fail(&counts->reporter, WEFT_FULL, "weft_publish", type->desc.name,
              "%llu dropped because %s", (unsigned long long)count, advice);
}

void weft_faults_report(Faults *faults, const Types *types, Counts *counts, const char *advice) {
    // The relaxed load only spares a quiet frame the swap.
    if (!load_relaxed(&faults->any) || !swap_acquire(&faults->any, false)) return;
    for (size_t i = 0; i < types->by_name.count; i++)
        report_drops(faults, types->by_name.at[i], counts, advice);
    for (Fault *fault = faults->mailbox; fault != faults->mailbox + FAULT_SLOTS; fault++) {
        if (!load_acquire(&fault->ready)) continue;
        if (fault->why)
            weft_fail(&counts->reporter, fault->code, fault->call, fault->type, "%s", fault->why);
        else
            weft_fail_plainly(&counts->reporter, fault->code, fault->call, fault->type);
        store_relaxed(&fault->ready, false); // Published by the next line.
        store_release(&fault->key, 0);
    }
}
