// Code that is added round a statement runs before all of it, or after. This file narrows that code
// to one part of the statement where the program could tell the difference.
#include "codegen/host_fortran/statements/statements.h"

#include "codegen/host_fortran/data/data.h"
#include "parser/fortran/walk.h"

#include <string.h>

enum { LARGEST_LABEL = 99999 };

static bool allows_code_round(const Patcher *patcher)
{
    const Frame *frame = patcher->frame;
    return !patcher->is_dual && !frame->is_specification && !frame->in_implied_do &&
           !frame->stages_everything;
}

// Patches a value, and returns the layers that it asked for instead of adding them.
static Frame patch_apart(Patcher *patcher, Value *value, void (*patch)(Patcher *, Value *))
{
    Frame *outer = patcher->frame, inner = *outer;
    memset(&inner.layers, 0, sizeof inner.layers);
    memset(&inner.stand_ins, 0, sizeof inner.stand_ins);
    patcher->frame = &inner;
    patch(patcher, value);
    patcher->frame = outer;
    return inner;
}

// Whether its layers end by doing something, such as copying an argument back.
static bool acts_afterwards(const Frame *frame)
{
    VEC_EACH (layer, frame->layers)
        if (layer->closing && strstr(layer->closing, "call "))
            return true;
    return false;
}

void patch_function_reference(Patcher *patcher, Value *call, void (*patch)(Patcher *, Value *))
{
    if (!allows_code_round(patcher) || !call->syntax || call->rank < 0 ||
        !type_is_known(call->type) || call->type.class == TYPE_DERIVED || call->type.polymorphic) {
        patch(patcher, call);
        return;
    }
    const Frame inner = patch_apart(patcher, call, patch);
    if (!acts_afterwards(&inner)) {
        VEC_EACH (layer, inner.layers)
            add_layer(patcher, layer->opening, layer->closing);
        return;
    }
    const char *name = fresh_name(patcher, "result");
    add_layer(
        patcher,
        text_format("block\n%s\n%s", declare_empty_like(patcher, call, name),
                    within_layers(&inner, text_format("%s = %s", name, text_of(patcher, call)))),
        "end block");
    rewrite(patcher, call, name);
}

bool patch_short_circuit(Patcher *patcher, Value *operation)
{
    if (operation->kind != VALUE_BINARY || (operation->op != OP_AND && operation->op != OP_OR) ||
        operation->rank || operation->is_extension || !allows_code_round(patcher))
        return false;
    Value *left = operation->operands.items[0], *right = operation->operands.items[1];
    if (!operation->syntax || !left->syntax || !right->syntax)
        return false;
    patch_read(patcher, left);
    const Frame inner = patch_apart(patcher, right, patch_read);
    if (!inner.layers.count)
        return true;
    const char *name = fresh_name(patcher, "holds");
    add_layer(
        patcher,
        text_format("block\n%s :: %s\n%s = %s\nif (%s%s) then\n%s\nend if",
                    type_text(patcher, inner.scope, operation->type), name, name,
                    text_of(patcher, left), operation->op == OP_AND ? "" : ".not. ", name,
                    within_layers(&inner, text_format("%s = %s", name, text_of(patcher, right)))),
        "end block");
    rewrite(patcher, operation, name);
    return true;
}

static int fresh_label(const Patcher *patcher)
{
    for (;;) {
        const int label = LARGEST_LABEL - patcher->file->labels_tried++;
        bool is_taken = false;
        VEC_EACH (statement, patcher->edits->tree->source->statements)
            is_taken |= (*statement)->label == label;
        if (!is_taken)
            return label;
    }
}

// Each label is replaced by one further down a ladder of increments, whose count tells them apart.
void divert_jumps(Patcher *patcher, const Stmt *stmt)
{
    const ExprList labels = stmt_alternate_exits(stmt);
    Frame *frame = patcher->frame;
    if (!labels.count || !acts_afterwards(frame))
        return;
    const char *count = fresh_name(patcher, "steps"), *ladder = NULL, *jumps = NULL;
    for (int k = 0; k < labels.count; k++) {
        const Expr *label = labels.items[k];
        const int rung = fresh_label(patcher);
        ladder = join_lines(ladder, text_format("%s = %s + 1\n%d continue", count, count, rung));
        jumps =
            join_lines(jumps, text_format("if (%s == %d) go to %.*s", count, labels.count - k - 1,
                                          label->literal.length, label->literal.text));
        edit_expr(patcher->edits, label,
                  text_format("%s%d", label->kind == EXPR_LABEL ? "*" : "", rung));
    }
    add_layer(patcher, NULL, ladder);
    Layer *outermost = frame->layers.items;
    outermost->opening =
        join_lines(text_format("block\ninteger :: %s\n%s = 0", count, count), outermost->opening);
    outermost->closing = join_lines(outermost->closing, text_format("%s\nend block", jumps));
}
