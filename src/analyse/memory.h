// analyse/memory.h: which memory a piece of code may read and write.
#pragma once
#include "analyse/address.h"
#include "analyse/roots.h"

// Where the pointers of a region, or of one kernel, may point. It ignores the order of statements.
typedef struct Memory {
    IrContext *ir;
    const Roots *roots;
    Map definitions;         // IrExprVec by pointer variable
    IrExprVec stored;        // addresses that were put in memory or in an integer, and may come back from there
    Map advanced;            // the pointers made from integers that are such an address plus an offset
    IrExprVec stored_bases;  // the bases of `stored`, anywhere in which those may point
    bool roots_are_separate; // the launcher has checked that no root that is written overlaps another
} Memory;

Memory memory_of(IrContext *ir, const Roots *roots, const IrBlock *block);

// What `address` may stand for once pointer variables are replaced by their values. The base of each is a root, an
// IR_ADDRESS, the IR_LOAD of a pointer, or a variable that holds heap memory or a parameter.
IrExprVec memory_resolve(const Memory *memory, IrExpr *address);

typedef struct Access {
    IrStmt *statement;
    IrExpr *address, *base; // resolved
    IrType type;            // IR_VOID for a run of bytes, such as all that a callee can reach
    bool reads, writes;
    bool is_direct; // `address` is as the statement has it, so its subscripts are exact
} Access;

typedef VEC(Access) AccessVec;

AccessVec memory_accesses(const Memory *memory, const IrBlock *block);
AccessVec memory_own_accesses(const Memory *memory, IrStmt *statement); // not those of its blocks
// Whether the two may touch the same byte, going by their bases and components alone.
bool memory_may_overlap(const Memory *memory, const Access *a, const Access *b);
// Whether they also have the same base.
bool memory_in_same_array(const Memory *memory, const Access *a, const Access *b);
// The first of `writers` that writes memory which one of `others` touches, or NULL.
const Access *memory_find_clash(const Memory *memory, const AccessVec *writers, const AccessVec *others);
// The variable that an access is to, for messages.
const char *access_name(const Access *access);

// Whether the statement itself does more than set scalars and steer control.
bool statement_has_effect(const IrStmt *statement);
bool statement_is_fence(const IrStmt *statement);
bool statement_is_atomic(const IrStmt *statement);
