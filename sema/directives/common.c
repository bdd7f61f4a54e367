// Spells out the members of a common block, so that later stages see plain clauses.
#include "sema/directives/common.h"

#include "base/arena.h"
#include "base/text.h"

#include <string.h>

DirectiveArgumentList common_members(const Scope *scope, const char *block)
{
    DirectiveArgumentList members = {0};
    for (; scope && scope->unit && !members.count; scope = scope->parent)
        VEC_EACH (stmt, scope->unit->body) {
            if ((*stmt)->kind != STMT_COMMON)
                continue;
            VEC_EACH (group, (*stmt)->groups)
                for (int k = 0; text_equal(group->name, block) && k < group->entities.count; k++) {
                    const Entity *entity = &group->entities.items[k];
                    Expr *name = NEW(Expr);
                    *name = (Expr){EXPR_NAME, .span = entity->name_span, .source = (*stmt)->source,
                                   .name = entity->name};
                    VEC_PUSH(members, (DirectiveArgument){.keyword = block, .value = name});
                }
        }
    return members;
}

void expand_common_blocks(const Scope *scope, ClauseList clauses)
{
    VEC_EACH (clause, clauses) {
        DirectiveArgumentList all = {0};
        VEC_EACH (argument, clause->arguments) {
            const Expr *named = argument->value;
            if (named->kind != EXPR_NAME || named->name[0] != '/') {
                VEC_PUSH(all, *argument);
                continue;
            }
            const char *block =
                g_strstrip(g_strdelimit(text_copy(named->name, strlen(named->name)), "/", ' '));
            const DirectiveArgumentList members = common_members(scope, intern(block));
            if (!members.count)
                error_at(expr_location(named), "no common block '%s' is declared here", block);
            VEC_EACH (member, members)
                VEC_PUSH(all, *member);
        }
        clause->arguments = all;
    }
}
