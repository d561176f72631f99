use FindBin;
require "$FindBin::Bin/backup_fixture.pl";
mkdir "$ARGV[0]/$_" for '2025-9-1', 'latest';
die "disproved" unless join(',', Prune::candidates($ARGV[0], 1)) eq "$ARGV[0]/2024-10-02";
