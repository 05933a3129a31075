package resolve

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"allfs/formats/delimited"
)

// The files that PigStorage writes beside its data.
const (
	schemaFile = ".pig_schema"
	headerFile = ".pig_header"
)

// pigSchema is a schemaFile, parsed.
type pigSchema struct {
	content []byte
	digest  [sha256.Size]byte
	parsed  *delimited.Schema
	err     error
}

// findSchema returns nil for a file that has no schema to apply.
func (r *Resolver) findSchema(f File, s *subject, use schemaUse) (*pigSchema, error) {
	if use == schemaIgnored || s.name == schemaFile || s.name == headerFile {
		return nil, nil
	}
	content, err := f.Sibling(schemaFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && use == schemaOptional:
		return nil, nil
	case errors.Is(err, fs.ErrNotExist):
		// Not wrapped: the file that is being resolved does exist.
		return nil, errors.New("the rule says -schema, but there is no " + schemaFile + " beside the file")
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", schemaFile, err)
	}
	schema := r.lastSchema.Load()
	if schema == nil || !bytes.Equal(schema.content, content) {
		schema = &pigSchema{content: bytes.Clone(content), digest: sha256.Sum256(content)}
		schema.parsed, schema.err = delimited.ParseSchema(content)
		r.lastSchema.Store(schema)
		if schema.err != nil {
			r.warn(fmt.Sprintf("the %s beside %s cannot be used: %v", schemaFile, f.Path, schema.err))
		}
	}
	switch {
	case schema.err == nil:
		return schema, nil
	case use == schemaOptional:
		return nil, nil
	}
	return nil, fmt.Errorf("%s: %w", schemaFile, schema.err)
}
