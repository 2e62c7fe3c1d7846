// lower/jump.h: exit, cycle, return and goto. A block is made only for a construct that something leaves, and a goto
// stays one only in a list of statements where some jump goes backwards.
#pragma once
#include "lower/variable.h"

// The end of the statements emitted between target_open and target_close.
struct Target {
    Target *parent;
    const Stmt *construct; // NULL for the procedure
    bool is_cycle;
    uint32_t label; // 0 until something jumps here
    const Frame *frame;
    size_t start;
};

void target_open(Lowering *self, Target *target, const Stmt *construct, bool is_cycle);
void target_close(Lowering *self, Target *target);
void target_jump(Lowering *self, Target *target);
// An exit, cycle or return statement.
void lower_leave(Lowering *self, const Stmt *stmt);

typedef struct Label Label;

// The labels of one list of statements, which can be reached from inside it while it is being lowered.
typedef struct LabelList {
    VEC(Label *) labels;
    size_t start;   // of the list, in the current block
    size_t current; // where the statement being lowered starts, counted from `start`
} LabelList;

void labels_open(Lowering *self, LabelList *list, const StmtVec *stmts);
// To be called before each statement of the list.
void labels_reach(Lowering *self, LabelList *list, const Stmt *stmt);
void labels_close(Lowering *self, LabelList *list);
void lower_goto(Lowering *self, uint32_t number);
