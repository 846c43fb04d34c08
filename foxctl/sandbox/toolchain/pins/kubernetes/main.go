// Pulumi's Kubernetes provider. Its own main package needs a generated file that the Go module leaves out.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

// The build copies schema.json here from the provider's module.
//
//go:embed schema.json
var schema []byte

func main() {
	provider.Serve("kubernetes", "4.0.0-20260115033456-f47bc2d6f199", schema, []byte("{}"))
}
