# Prints the path of the Maven that mvnw.cmd is to run, after fetching it if need be.
$ProgressPreference = 'SilentlyContinue'

$onPath = Get-Command mvn.cmd -ErrorAction SilentlyContinue | Select-Object -First 1
if ($onPath -and ((& $onPath.Source --batch-mode --version) -match 'Apache Maven (3\.([89]|[1-9][0-9])|[4-9])\.')) {
    $onPath.Source
    exit
}

$ErrorActionPreference = 'Stop'
$pin = Get-Content -Raw -LiteralPath (Join-Path $PSScriptRoot 'maven.properties') | ConvertFrom-StringData
$release = "apache-maven-$($pin.version)"
$cache = Join-Path $env:LOCALAPPDATA 'waybill'
$maven = Join-Path $cache "$release\bin\mvn.cmd"

if (-not (Test-Path -LiteralPath $maven)) {
    # Unpacks beside the cache and then renames, so that an interrupt never leaves half a Maven.
    $scratch = (New-Item -ItemType Directory -Path (Join-Path $cache "download.$(New-Guid)")).FullName
    try {
        $url = "$($pin.archive)/$($pin.version)/binaries/$release-bin.zip"
        $zip = Join-Path $scratch 'maven.zip'
        [Console]::Error.WriteLine("mvnw: fetching $url")
        Invoke-WebRequest -UseBasicParsing -Uri $url -OutFile $zip
        if ((Get-FileHash -Algorithm SHA512 -LiteralPath $zip).Hash -ne $pin['sha512.zip']) {
            throw 'the download does not have the SHA-512 in .mvn\maven.properties'
        }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory($zip, $scratch)
        # Another build may have got there first.
        if (-not (Test-Path -LiteralPath $maven)) {
            Move-Item -LiteralPath (Join-Path $scratch $release) -Destination $cache
        }
    } catch {
        [Console]::Error.WriteLine("mvnw: cannot fetch Maven; install Maven 3.8 or later: $_")
        exit 1
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch
    }
}
$maven
