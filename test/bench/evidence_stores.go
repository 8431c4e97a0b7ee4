package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"assay.dev/assay/test/realapps/server"
)

const (
	// The group has a network namespace of its own, so fixed ports are free.
	s3Port = 8333
	// s3Users has the operator's key, and lets the floor be a bare PUT with no signature.
	s3Users = `{"identities": [
		{"name": "assay", "credentials": [{"accessKey": "assay", "secretKey": "the-bucket-key"}], "actions": ["Admin"]},
		{"name": "anonymous", "actions": ["Admin"]}]}`
)

var s3Key = []string{"AWS_ACCESS_KEY_ID=assay", "AWS_SECRET_ACCESS_KEY=the-bucket-key"}

// bucket is an evidence store, with the plainest way to write and read it.
type bucket struct {
	name, url string
	write     func(ctx context.Context, key string, data []byte) error
	read      func(ctx context.Context, key string) ([]byte, error)
}

func folderAt(dir string) bucket {
	return bucket{
		name: "A folder", url: "file://" + dir,
		write: func(_ context.Context, key string, data []byte) error {
			path := filepath.Join(dir, key)
			return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
		},
		read: func(_ context.Context, key string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, key)) },
	}
}

// startS3 serves an empty bucket with SeaweedFS.
func startS3(ctx context.Context, b *bench) (bucket, *server.Server, error) {
	dir, users := filepath.Join(b.work, "s3"), filepath.Join(b.work, "s3-users.json")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(users, []byte(s3Users), 0o600)); err != nil {
		return bucket{}, nil, err
	}
	weed, err := server.Start(b.command(ctx, nil, "weed", "server", "-dir="+dir, "-ip=127.0.0.1", "-s3", "-s3.config="+users, fmt.Sprint("-s3.port=", s3Port),
		"-volume.port=8081", "-volume.max=50", "-volume.minFreeSpace=0", "-master.volumeSizeLimitMB=64", "-master.telemetry=false"), s3Port)
	if err != nil {
		return bucket{}, nil, err
	}
	s3 := bucket{
		name: "S3 (SeaweedFS)", url: "s3://evidence?region=us-east-1&use_path_style=true&request_checksum_calculation=when_required&endpoint=" + weed.URL,
		write: func(ctx context.Context, key string, data []byte) error {
			_, _, err := fetch(ctx, http.MethodPut, weed.URL+"/evidence/"+key, data)
			return err
		},
		read: func(ctx context.Context, key string) ([]byte, error) {
			data, _, err := fetch(ctx, http.MethodGet, weed.URL+"/evidence/"+key, nil)
			return data, err
		},
	}
	// It listens before it can store anything. With no key, a PUT makes the bucket.
	var refused error
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_ = s3.write(ctx, "", nil)
		refused = s3.write(ctx, "ready", bytes.Repeat([]byte("a"), 1<<16))
		return refused == nil, nil
	})
	if err != nil {
		weed.Stop()
	}
	return s3, weed, errors.Join(err, refused)
}
