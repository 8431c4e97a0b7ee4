// Package evidence is the layout of the bucket: a folder on disk, or S3.
package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/aws/smithy-go"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // Registers s3://.
	"gocloud.dev/gcerrors"
	"k8s.io/utils/keymutex"

	"assay.dev/assay/internal/ledger"
	"assay.dev/assay/internal/result"
)

// ErrAbsent means that the bucket answered, and holds no such thing.
var ErrAbsent = errors.New("not in the evidence store")

// Store is the bucket. Claims, results and locks are decided in this process, so only one
// operator may write at a time. But for ErrAbsent, its errors are result.Verdicts.
type Store struct {
	bucket *blob.Bucket
	// dir is set when the bucket is a folder on disk.
	dir string
	// location is how people find the bucket.
	location string
	// installation marks the folders that this store writes. It is empty for local runs.
	installation string

	ledger  *ledger.Ledger
	folders keymutex.KeyMutex
	locks   locks
}

// Open opens file:///DIR, or s3://BUCKET with the query parameters of gocloud.dev/blob.
func Open(ctx context.Context, address, installation string) (*Store, error) {
	parsed, err := url.Parse(address)
	// With two slashes, file://data/assay would be the folder /assay on the host "data".
	if err != nil || !strings.HasPrefix(address, "file:///") && parsed.Scheme != "s3" {
		return nil, fmt.Errorf("%q is not an evidence store: write file:///DIR or s3://BUCKET", address)
	}
	var store *Store
	if parsed.Scheme == "file" {
		store, err = OpenDir(parsed.Path)
	} else {
		store, err = openS3(ctx, parsed)
	}
	if err != nil {
		return nil, fmt.Errorf("open the evidence store: %w", err)
	}
	store.installation, store.location = installation, parsed.Scheme+"://"+store.location
	return store, nil
}

func openS3(ctx context.Context, address *url.URL) (*Store, error) {
	bucket, err := blob.OpenBucket(ctx, address.String())
	if err != nil {
		return nil, err
	}
	return newStore(bucket, "", address.Host+"/"+address.Query().Get("prefix")), nil
}

// OpenDir opens a folder on disk, and creates it if need be.
func OpenDir(dir string) (*Store, error) {
	bucket, err := fileblob.OpenBucket(dir, &fileblob.Options{
		CreateDir: true,
		// Saved logins are kept here.
		DirFileMode: 0o700,
		// A rename is atomic only within one file system.
		NoTempDir: true,
		Metadata:  fileblob.MetadataDontWrite,
	})
	if err != nil {
		return nil, err
	}
	return newStore(bucket, dir, filepath.Clean(dir)+"/"), nil
}

func newStore(bucket *blob.Bucket, dir, location string) *Store {
	store := &Store{bucket: bucket, dir: dir, location: location, folders: keymutex.NewHashed(256)}
	store.ledger = ledger.New(shelf{store})
	return store
}

// Close releases the bucket.
func (s *Store) Close() error { return s.bucket.Close() }

// Location says where a folder is, for people.
func (s *Store) Location(folder Folder) string { return s.location + string(folder) }

// Ledger is the record of what runs spent.
func (s *Store) Ledger() *ledger.Ledger { return s.ledger }

func (s *Store) failure(err error) error {
	if err == nil {
		return nil
	}
	// The driver reports a missing bucket as "not found" too, which says nothing of what is in it.
	var refusal smithy.APIError
	noBucket := s.bucket.ErrorAs(err, &refusal) && refusal.ErrorCode() == "NoSuchBucket"
	if gcerrors.Code(err) == gcerrors.NotFound && !noBucket {
		return ErrAbsent
	}
	return s.unavailable(err)
}

func (s *Store) unavailable(err error) error {
	return result.Error(result.ReasonStoreUnavailable, "The evidence store %s is not working; check it and its credentials: %v", s.location, err)
}

func (s *Store) read(ctx context.Context, key string) ([]byte, error) {
	data, err := s.bucket.ReadAll(ctx, key)
	return data, s.failure(err)
}

// contentTypes leaves out every type that a browser would run: pages' downloads are stored too.
var contentTypes = map[string]string{".json": "application/json", ".jpg": "image/jpeg", ".png": "image/png", ".txt": "text/plain; charset=utf-8"}

// ContentType is the type that a file is stored and served as.
func ContentType(name string) string {
	return cmp.Or(contentTypes[path.Ext(name)], "application/octet-stream")
}

// write does without the bucket's WriteAll, which puts a half-written file in place of the old one when a disk is full.
func (s *Store) write(ctx context.Context, key string, data []byte) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	writer, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{ContentType: ContentType(key)})
	if err != nil {
		return s.unavailable(err)
	}
	if _, err = writer.Write(data); err != nil {
		abandon()
	}
	if err := cmp.Or(err, writer.Close()); err != nil {
		return s.unavailable(err)
	}
	return nil
}

func (s *Store) writeJSON(ctx context.Context, key string, document any) error {
	data, err := json.MarshalIndent(document, "", " ")
	if err != nil {
		return result.Of(err)
	}
	return s.write(ctx, key, data)
}

func readJSON[T any](ctx context.Context, s *Store, key string, version int) (*T, error) {
	data, err := s.read(ctx, key)
	if err != nil {
		return nil, err
	}
	return Decode[T](s.location+key, data, version)
}

// Decode reads a stored document of the given version.
func Decode[T any](name string, data []byte, version int) (*T, error) {
	var header struct {
		Version int `json:"version"`
	}
	document := new(T)
	err := json.Unmarshal(data, &header)
	if err == nil && header.Version != version {
		return nil, result.Error(result.ReasonStoreUnavailable, "%s has format %d and this Assay reads %d: use the release that wrote it, or a later one.", name, header.Version, version)
	}
	if err := cmp.Or(err, json.Unmarshal(data, document)); err != nil {
		return nil, result.Error(result.ReasonStoreUnavailable, "%s is damaged; restore or delete it: %v", name, err)
	}
	return document, nil
}

// list returns the keys that start with prefix. With "/" as the delimiter, it does not descend,
// and sub-folders are returned without their slash.
func (s *Store) list(ctx context.Context, prefix, delimiter string) ([]string, error) {
	var keys []string
	entries := s.bucket.List(&blob.ListOptions{Prefix: prefix, Delimiter: delimiter})
	for {
		entry, err := entries.Next(ctx)
		if errors.Is(err, io.EOF) {
			return keys, nil
		}
		if err != nil {
			return nil, s.unavailable(err)
		}
		keys = append(keys, strings.TrimSuffix(entry.Key, "/"))
	}
}

// subfolders lists the entries of a folder whose names start with namePrefix.
func (s *Store) subfolders(ctx context.Context, parent Folder, namePrefix string) ([]string, error) {
	if s.dir == "" {
		return s.list(ctx, parent.key(namePrefix), "/")
	}
	// The file driver walks the whole tree again for every page of a listing.
	entries, err := os.ReadDir(filepath.Join(s.dir, string(parent)))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, s.unavailable(err)
	}
	var keys []string
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), namePrefix) {
			keys = append(keys, parent.key(entry.Name()))
		}
	}
	return keys, nil
}

// own marks a folder as this installation's to sweep.
func (s *Store) own(ctx context.Context, folder Folder) error {
	if s.installation == "" {
		return nil
	}
	return s.write(ctx, folder.key(ownerFile), []byte(s.installation))
}
