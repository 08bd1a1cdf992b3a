package eval

// Types is what an evaluation needs to know of resource types. The catalogue, which lies above this package, supplies it.
type Types interface {
	// CopiedFrom returns the argument that the provider copies into an attribute, or "".
	CopiedFrom(resourceType, attribute string) string
	// SensitivePaths returns the attributes that the schema of a resource, data, ephemeral or provider block marks sensitive.
	SensitivePaths(block, resourceType string) []string
}
