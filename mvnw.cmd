@echo off
rem Runs Maven 3.8 or later from the PATH, or else the release pinned in .mvn\maven.properties.
setlocal
set "MVNW_MAVEN="
for /f "usebackq delims=" %%m in (`powershell -NoProfile -ExecutionPolicy Bypass -File "%~dp0.mvn\find-maven.ps1"`) do set "MVNW_MAVEN=%%m"
if not defined MVNW_MAVEN exit /b 1
rem Without "call", Maven takes over: its exit code is this script's, and the arguments are expanded once.
"%MVNW_MAVEN%" %*
