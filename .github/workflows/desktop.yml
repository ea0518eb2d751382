# Builds the installers, and runs the smoke test in each packaged app. docs/running/distribution.md lists the settings.
name: Desktop

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: macos-arm64
            runner: macos-15
            app: release/mac-arm64/Junior Sealed.app/Contents/MacOS/Junior Sealed
            certificate: MAC
          - name: macos-x64
            runner: macos-15-intel
            app: release/mac/Junior Sealed.app/Contents/MacOS/Junior Sealed
            certificate: MAC
          - name: windows-x64
            runner: windows-2025
            app: release/win-unpacked/Junior Sealed.exe
            certificate: WINDOWS
          - name: linux-x64
            runner: ubuntu-24.04
            app: /opt/Junior Sealed/junior-sealed
            certificate: NONE
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: npm run build

      - name: Package, sign and notarize
        env:
          JUNIOR_UPDATE_URL: ${{ vars.JUNIOR_UPDATE_URL }}
          JUNIOR_PUBLISHER: ${{ vars.JUNIOR_PUBLISHER }}
          JUNIOR_HOMEPAGE: ${{ vars.JUNIOR_HOMEPAGE || format('{0}/{1}', github.server_url, github.repository) }}
          JUNIOR_AZURE_ENDPOINT: ${{ vars.JUNIOR_AZURE_ENDPOINT }}
          JUNIOR_AZURE_ACCOUNT: ${{ vars.JUNIOR_AZURE_ACCOUNT }}
          JUNIOR_AZURE_PROFILE: ${{ vars.JUNIOR_AZURE_PROFILE }}
          CSC_LINK: ${{ secrets[format('{0}_CSC_LINK', matrix.certificate)] }}
          CSC_KEY_PASSWORD: ${{ secrets[format('{0}_CSC_KEY_PASSWORD', matrix.certificate)] }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          AZURE_TENANT_ID: ${{ runner.os == 'Windows' && secrets.AZURE_TENANT_ID || '' }}
          AZURE_CLIENT_ID: ${{ runner.os == 'Windows' && secrets.AZURE_CLIENT_ID || '' }}
          AZURE_CLIENT_SECRET: ${{ runner.os == 'Windows' && secrets.AZURE_CLIENT_SECRET || '' }}
        run: |
          # A secret that is not set arrives as an empty value, which electron-builder would take for a path.
          if [ -z "$CSC_LINK" ]; then unset CSC_LINK CSC_KEY_PASSWORD; fi
          npx electron-builder --config apps/desktop/electron-builder.ts --publish never

      # Installing sets up Chromium's sandbox and its AppArmor profile, so the test runs with the sandbox on.
      - name: Install the Linux package
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xauth ./release/*.deb

      - name: Smoke test
        env:
          JUNIOR_PACKAGED_APP: ${{ matrix.app }}
          DISPLAY_WRAPPER: ${{ runner.os == 'Linux' && 'xvfb-run' || 'env' }}
        run: '"$DISPLAY_WRAPPER" npx vitest run apps/desktop/electron/smoke.test.ts'

      - uses: actions/upload-artifact@v4
        with:
          name: junior-sealed-${{ matrix.name }}
          if-no-files-found: error
          path: |
            release/junior-sealed-*
            release/latest*.yml
