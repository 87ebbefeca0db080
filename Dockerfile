FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -o /fkinspect \
    -ldflags "-s -w -X example.com/fkinspect/cmd/internal/cli.release=${VERSION}" ./cmd/fkinspect

# Alpine has the public certificate authorities, and the shell that CI systems need.
FROM alpine:3
RUN adduser -D -u 65532 fkinspect
COPY --from=build /fkinspect /usr/local/bin/fkinspect
USER 65532
ENTRYPOINT ["fkinspect"]
