// lower/dispatch.h: choosing by the dynamic type of a polymorphic object.
//
// The type is known of a scalar that the region captures, and of an object passed down from one whose type is known.
// It is compared with the declared type and with the extensions that this file defines. For any other type the program
// stops with a message.
#pragma once
#include "lower/value.h"

// Emits `statement` with the callee that the object's type binds.
void dispatch_call(Lowering *self, const Call *call, Value object, IrStmt statement);
// The object's type tag, which is never 0 if the program gets past this point.
IrExpr *dispatch_tag(Lowering *self, const Value *object);
// Whether the tag is that of `derived` or, if `or_extension`, of a type that extends it.
IrExpr *dispatch_is(Lowering *self, const Value *object, IrExpr *tag, Derived *derived, bool or_extension);
