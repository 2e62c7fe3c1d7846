// parse/ast.h: the syntax tree. It records what was written, and knows nothing of what names mean.
//
// Names are interned in lower case. Fields that a kind does not list are zero, and so are absent optional parts.
// source_text() gives the text of any Span, and source_extent() its place in the expanded text.
#pragma once
#include "prescan/prescan.h"

// The parser refuses deeper trees, so later stages may recurse. `else if` chains and `case` lists are flat.
enum {
    MAX_EXPRESSION_DEPTH = 5000, // height of an expression: `a + b + c` has 3
    MAX_NESTING = 256,           // parentheses in an expression; constructs, directives and units within each other
};

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Unit Unit;
typedef struct Directive Directive;
typedef VEC(Expr *) ExprVec;
typedef VEC(Stmt *) StmtVec;
typedef VEC(Unit *) UnitVec;
typedef VEC(Name) NameVec;

// ---- Types as written

typedef enum TypeKeyword {
    SPEC_INTEGER, // also `byte`, with star_bytes 1
    SPEC_REAL,
    SPEC_DOUBLE_PRECISION,
    SPEC_COMPLEX,
    SPEC_DOUBLE_COMPLEX,
    SPEC_LOGICAL,
    SPEC_CHARACTER,
    SPEC_TYPE,      // type(name), `record /name/`, or a bare type name; no name for type(*). type(real) is SPEC_REAL
    SPEC_CLASS,     // no name for class(*)
    SPEC_PROCEDURE, // procedure(name), procedure(result) or procedure()
} TypeKeyword;

typedef struct TypeSpec {
    TypeKeyword keyword;
    int star_bytes; // real*8, complex*16
    Expr *kind;
    Expr *length;       // of a character: an expression, EXPR_STAR, or an empty EXPR_RANGE for `:`
    Name name;          // of the derived type or the interface
    ExprVec parameters; // of a parameterised type
    struct TypeSpec *result;
    Span span;
} TypeSpec;

// ---- Expressions

typedef enum ExprKind {
    EXPR_INTEGER,      // name: the digits; left: the kind after `_` (EXPR_INTEGER or EXPR_NAME)
    EXPR_REAL,         // name: as written, in lower case, without the kind ("1.5d-3"); left: the kind
    EXPR_COMPLEX,      // (left, right)
    EXPR_LOGICAL,      // truth; left: the kind
    EXPR_STRING,       // name: the value, of `length` bytes; left: the kind. Also Hollerith constants
    EXPR_BOZ,          // name: the digits; radix
    EXPR_NAME,         // name. In lists of names, also a generic spec, spelt as for STMT_INTERFACE
    EXPR_APPLY,        // left(items): element, section, substring, call or constructor. %val(x) applies the name "%val"
    EXPR_COMPONENT,    // left%name
    EXPR_COINDEX,      // left[items]
    EXPR_UNARY,        // op left; name: ".op." for OP_DEFINED
    EXPR_BINARY,       // left op right; name: ".op." for OP_DEFINED
    EXPR_PAREN,        // (left)
    EXPR_RANGE,        // left:right:step, each optional: triplet, substring, bounds or case range
    EXPR_ARRAY,        // [type :: items]
    EXPR_IMPLIED_DO,   // (items, type :: name = left, right, step)
    EXPR_STAR,         // `*` as a bound, length, unit or format
    EXPR_ASSUMED_RANK, // `..`
    EXPR_LABEL,        // name: the digits of the alternate return `*10`
    EXPR_COMMON,       // /name/ in a list
    EXPR_REPEAT,       // left*right among the values of `data`
} ExprKind;

typedef enum Operator {
    OP_NONE,
    OP_ADD,      // also unary
    OP_SUBTRACT, // also unary
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_CONCAT,
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_EQV,
    OP_NEQV, // also .xor.
    OP_DEFINED,
} Operator;

struct Expr {
    ExprKind kind;
    Operator op;
    Span span;      // without the keyword
    Location where; // of its first character
    Name name;
    Name keyword; // `keyword=` before an item of a list, or `keyword =>` in associations
    Expr *left, *right, *step;
    ExprVec items;
    TypeSpec *type;
    union {
        uint32_t length, radix;
        bool truth;
    };
    uint32_t height; // 1 for a leaf
};

// ---- Declarations

typedef enum Attribute {
    ATTR_ALLOCATABLE = 1 << 0,
    ATTR_ASYNCHRONOUS = 1 << 1,
    ATTR_BIND = 1 << 2,
    ATTR_CONTIGUOUS = 1 << 3,
    ATTR_EXTERNAL = 1 << 4,
    ATTR_INTENT_IN = 1 << 5, // intent(inout) sets both
    ATTR_INTENT_OUT = 1 << 6,
    ATTR_INTRINSIC = 1 << 7,
    ATTR_OPTIONAL = 1 << 8,
    ATTR_PARAMETER = 1 << 9,
    ATTR_POINTER = 1 << 10,
    ATTR_PRIVATE = 1 << 11,
    ATTR_PROTECTED = 1 << 12,
    ATTR_PUBLIC = 1 << 13,
    ATTR_SAVE = 1 << 14, // also `static`
    ATTR_TARGET = 1 << 15,
    ATTR_VALUE = 1 << 16,
    ATTR_VOLATILE = 1 << 17,
    ATTR_AUTOMATIC = 1 << 18,
    ATTR_KIND = 1 << 19,
    ATTR_LEN = 1 << 20,
    ATTR_ABSTRACT = 1 << 21,
    ATTR_DEFERRED = 1 << 22,
    ATTR_NON_OVERRIDABLE = 1 << 23,
    ATTR_NOPASS = 1 << 24,
    ATTR_PASS = 1 << 25,
    ATTR_SEQUENCE = 1 << 26,
    ATTR_NON_INTRINSIC = 1 << 27,
    ATTR_DEVICE = 1 << 28, // only from CUDA Fortran's `attributes(device)` statement
} Attribute;

// One declared name. A dimension is `n` (any expression), `l:u`, `l:` or `:` (EXPR_RANGE), `*` (EXPR_STAR),
// `l:*` (EXPR_RANGE whose right is EXPR_STAR) or `..`.
typedef struct Entity {
    Name name;
    Name target;    // the name after `=>` in `use` and bindings; the pointer of a Cray pointee
    bool is_common; // /name/ in `save` and `bind`
    bool points;    // `initial` follows `=>`
    ExprVec shape;  // its own, or else that of the statement's `dimension`
    ExprVec coshape;
    Expr *length; // name*length
    Expr *initial;
    ExprVec data; // old-style `/values/`
    Span span;
    Location where;
} Entity;
typedef VEC(Entity) EntityVec;

// One part of a statement that repeats: see STMT_IMPLICIT, STMT_COMMON, STMT_NAMELIST, STMT_DATA, STMT_EQUIVALENCE.
typedef struct Group {
    Name name;
    TypeSpec *type;
    uint32_t letters; // bit 0 is `a`
    EntityVec entities;
    ExprVec objects, values;
} Group;

// The details of a specification statement.
typedef struct Declaration {
    TypeSpec *type;
    unsigned attributes;
    Expr *binding_label; // bind(c, name=...)
    Name pass;           // pass(name)
    Name parent;         // extends(name)
    bool only;
    bool lacks_colons; // between a binding's attributes and its name, as nvfortran allows
    EntityVec entities;
    VEC(Group) groups;
    UnitVec units;
} Declaration;

// ---- Statements

typedef enum StmtKind {
    // Specification statements. All have a `declaration`; the fields named are its own, or else the statement's.
    STMT_USE,                // name; attributes (intrinsic or not); only; entities: local `name` => `target` if renamed
    STMT_IMPORT,             // entities; name: "all", "none" or "only"
    STMT_IMPLICIT_NONE,      // entities: "type" and "external", if listed
    STMT_IMPLICIT,           // groups: type, letters
    STMT_DECLARE,            // type, attributes, binding_label, pass, entities. Also components and `procedure(...) ::`
    STMT_ATTRIBUTE,          // attributes, binding_label, entities: `save a`, `dimension a(n)` (no attribute),
                             // `parameter (n = 1)`, and with no entities a bare `save`, `private` or `sequence`
    STMT_CRAY_POINTER,       // entities: the pointees, each with its pointer in `target`
    STMT_COMMON,             // groups: name (NULL for blank common), entities
    STMT_NAMELIST,           // groups: name, entities
    STMT_EQUIVALENCE,        // groups: objects
    STMT_DATA,               // groups: objects, values. May also stand among executable statements
    STMT_ENUM,               // entities: all its enumerators, with `initial`; end
    STMT_TYPE,               // name, attributes, parent, entities (type parameters); body: components; bindings; end.
                             // Also a DEC `structure`, with ATTR_SEQUENCE
    STMT_UNION,              // DEC `union` or `map` (`name` says which) in a structure; body
    STMT_BINDING,            // type->name: the interface, if any; attributes, pass; entities: name => target if given
    STMT_GENERIC,            // name: the generic spec; attributes; entities: the specifics. In a type or outside one
    STMT_FINAL,              // entities
    STMT_INTERFACE,          // name: NULL, "swap", "operator(+)", "operator(==)" (also for .eq.), "operator(.cross.)",
                             // "assignment(=)" or "write(formatted)"; attributes (abstract); units: the bodies;
                             // entities: the names in its `[module] procedure` statements; body: directives; end
    STMT_STATEMENT_FUNCTION, // target: f(x, y); value. Only where a later declaration proves it: see STMT_ASSIGN

    // These may stand in either part.
    STMT_FORMAT,    // only its span
    STMT_ENTRY,     // entry: a unit with no statements
    STMT_DIRECTIVE, // directive: one that owns no statements

    // Simple executable statements.
    STMT_ASSIGN, // target = value. With `may_define_function`, it has the form and place of a statement function,
                 // and is one unless the name is an array
    STMT_POINTER_ASSIGN, // target => value; bounds make `target` an EXPR_APPLY
    STMT_CALL,           // target: the procedure, a name or a component; items: the arguments
    STMT_ALLOCATE,       // type; items: the objects with their bounds; controls: stat=, source=, ...
    STMT_DEALLOCATE,     // items, controls
    STMT_NULLIFY,        // items
    STMT_CONTINUE,       // with an empty span, it carries the label of an `end` statement to where a branch there leads
    STMT_CYCLE,          // name: the construct
    STMT_EXIT,           // name: the construct
    STMT_GOTO,           // labels: one
    STMT_COMPUTED_GOTO,  // labels, value
    STMT_ASSIGNED_GOTO,  // value, labels
    STMT_ASSIGN_LABEL,   // labels: one; target
    STMT_ARITHMETIC_IF,  // value; labels: three
    STMT_RETURN,         // value: the alternate return
    STMT_STOP,           // value; controls: quiet=
    STMT_ERROR_STOP,     // value; controls: quiet=
    STMT_PAUSE,          // value
    STMT_IO, // name: "print", "read", "write", "open", ...; items; controls, all with keywords: a leading unit
             // and format get "unit" and "fmt" (also for a namelist). `print` and `read *` have no unit
    STMT_IMAGE_CONTROL, // name: "sync all", "lock", "event post", ...; controls

    // Constructs. `span` is the opening statement. The one-line forms of if, where and forall have an empty `end`,
    // their `span` covers the whole statement, and their body holds the action.
    STMT_IF,            // arms: `if`, each `else if`, and `else` with no condition
    STMT_WHERE,         // arms: likewise
    STMT_SELECT_CASE,   // value; arms: values, or is_default
    STMT_SELECT_TYPE,   // value, whose `keyword` is the associate name; arms: type and is_class, or is_default
    STMT_SELECT_RANK,   // likewise; arms: values (one), or is_default
    STMT_DO,            // loop->controls: one, or none for an endless loop; body
    STMT_DO_WHILE,      // value; loop; body
    STMT_DO_CONCURRENT, // loop; body
    STMT_FORALL,        // loop; body
    STMT_BLOCK,         // specification, body
    STMT_ASSOCIATE,     // items: the selectors, each with its name as `keyword`; body
    STMT_CRITICAL,      // controls, body
    STMT_CHANGE_TEAM,   // controls, body
    STMT_CONSTRUCT,     // directive; body: what it governs; `end` is the end directive, and empty if there is none
} StmtKind;

// A statement that opens or closes something, and is no node of its own.
typedef struct Mark {
    Span span;
    Location where;
    uint32_t label;
} Mark;

typedef struct Arm {
    Mark mark; // its `if (...) then`, `else` or `case` statement; `if (...)` in the one-line form
    Expr *condition;
    ExprVec values;
    TypeSpec *type;
    bool is_class, is_default;
    StmtVec body;
} Arm;

typedef struct LoopControl {
    Expr *variable; // an EXPR_NAME
    Expr *first, *last, *step;
} LoopControl;

typedef enum LocalityKind { LOCALITY_LOCAL, LOCALITY_LOCAL_INIT, LOCALITY_SHARED, LOCALITY_REDUCE } LocalityKind;

typedef struct Locality {
    LocalityKind kind;
    Name operation; // of `reduce`: "+", "*", ".and.", "max", "iand", ...
    ExprVec variables;
} Locality;

typedef struct LoopHeader {
    VEC(LoopControl) controls;
    TypeSpec *type; // `integer ::` before concurrent controls
    Expr *mask;
    VEC(Locality) localities;
    bool default_none;
    // `do 10`. Unless it is an `end do`, statement 10 is the last of the innermost body, and is also the `end` of every
    // loop that it closes.
    uint32_t end_label;
    bool shares_end; // an enclosing loop ends at the same statement
} LoopHeader;

struct Stmt {
    StmtKind kind;
    uint32_t label; // 0 for none
    Span span;      // without the label, with the construct name
    Location where;
    Name name; // of a construct, unless its kind says otherwise
    Mark end;  // the closing statement
    bool may_define_function;
    Expr *target, *value;
    ExprVec items, controls;
    StmtVec body;
    TypeSpec *type;
    union {
        VEC(Arm) arms;
        VEC(uint32_t) labels;
        StmtVec specification;
        StmtVec bindings; // what follows `contains` in a type
    };
    union {
        Declaration *declaration;
        LoopHeader *loop;
        Directive *directive;
        Unit *entry;
    };
};

// ---- Program units

typedef enum UnitKind {
    UNIT_PROGRAM,
    UNIT_MODULE,
    UNIT_SUBMODULE,
    UNIT_BLOCK_DATA,
    UNIT_SUBROUTINE,
    UNIT_FUNCTION,
    UNIT_MODULE_PROCEDURE, // `module procedure name`, whose interface is elsewhere
} UnitKind;

typedef enum Prefix {
    PREFIX_PURE = 1 << 0,
    PREFIX_IMPURE = 1 << 1,
    PREFIX_ELEMENTAL = 1 << 2,
    PREFIX_RECURSIVE = 1 << 3,
    PREFIX_NON_RECURSIVE = 1 << 4,
    PREFIX_MODULE = 1 << 5,
} Prefix;

struct Unit {
    UnitKind kind;
    Name name;                      // NULL for a program or block data without one
    Mark begin, contains_mark, end; // a program with no `program` statement has an empty begin.span
    Unit *host;                     // the unit that contains it, or its interface block
    bool is_interface;              // an interface body
    unsigned prefixes;
    TypeSpec *type;  // before `function`
    NameVec dummies; // "*" for an alternate return
    Name result;     // only if `result(...)` is written
    bool is_bind_c;
    Expr *binding_label;
    Name ancestor, parent; // submodule (ancestor:parent)
    StmtVec specification, body;
    UnitVec contains;
};

typedef struct SyntaxTree {
    const Source *source;
    UnitVec units;
    StmtVec stray_directives; // those that stand between program units or procedures
    // The first syntax of CUDA Fortran, if any. It is read but not kept, so such a file must not be compiled.
    Location cuda_fortran;
    const char *cuda_word;       // with which that syntax starts
    bool has_structures;         // DEC's, so `a.b` may be a component
    bool requires_shared_memory; // by a directive of its own
} SyntaxTree;

// ---- Helpers

// A walk in source order. Either callback may be NULL; one that returns false skips the node's children.
// It covers the expressions of declarations, types, loop headers and clauses, but does not enter other units.
typedef struct Visitor {
    bool (*stmt)(void *context, const Stmt *stmt);
    bool (*expr)(void *context, const Expr *expr);
    void *context;
} Visitor;

void ast_walk_expr(const Visitor *visitor, const Expr *expr); // NULL is allowed
void ast_walk_stmt(const Visitor *visitor, const Stmt *stmt);
void ast_walk_stmts(const Visitor *visitor, const StmtVec *stmts);
void ast_walk_units(const Visitor *visitor, const UnitVec *units); // and those that they contain

typedef struct NameSearch {
    Name name;
    const Expr *found; // its first appearance, or NULL
} NameSearch;

// A visitor of expressions, whose context is a NameSearch.
bool ast_find_name(void *context, const Expr *expr);

bool stmt_is_loop(const Stmt *stmt); // a do of any kind
// Whether `arms` is the member of its union that the statement uses.
bool stmt_has_arms(const Stmt *stmt);
// From the first character of a statement to the last of everything that it holds.
Span stmt_whole_span(const Stmt *stmt);
// The item with this keyword, or NULL.
const Expr *expr_find_keyword(const ExprVec *items, const char *keyword);
// The name at the root of a designator (`a` in `a(i)%b`), or NULL.
const Expr *expr_root(const Expr *expr);
// "+", "==", ".and.", ...
const char *operator_spelling(Operator op);
