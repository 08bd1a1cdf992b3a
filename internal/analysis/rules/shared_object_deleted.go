package rules

// SharedObjectDeleted is not written yet.
var SharedObjectDeleted = &Rule{Name: "shared-object-deleted", Run: func(*Pass) {}}
