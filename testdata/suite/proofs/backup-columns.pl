use FindBin;
require "$FindBin::Bin/backup_fixture.pl";
die "disproved" unless join(',', Prune::candidates($ARGV[0], 1)) eq "$ARGV[0]/2024-10-02";
